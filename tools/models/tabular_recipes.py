"""A scikit-learn model, which is trained on the spot."""

from pathlib import Path

import onnx
import samples
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def tabular_pipeline(_source: str, target: Path, *, trees: int) -> None:
    """Imputes and scales the numbers, encodes the categories, and classifies with a random forest."""
    table, fates = samples.passengers()
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["age", "fare"]),
        (OneHotEncoder(handle_unknown="ignore"), ["pclass", "sex", "embarked"]),
    )
    pipeline = make_pipeline(columns, RandomForestClassifier(trees, max_depth=8, random_state=0))
    onnx.save(to_onnx(pipeline.fit(table, fates), table[:1]), target)
