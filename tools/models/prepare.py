"""Makes FOLDER/NAME/model.onnx and its cases for a model of the catalog, whose base must be there already."""

import argparse
import json
import shutil
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from cases import KINDS, Subject
from oracle import Oracle
from recording import Case

CATALOG = json.loads(Path(__file__).with_name("catalog.json").read_text())

# A module is imported only when it is needed, since neither environment has the packages of all.
RECIPE_MODULES = {
    "published_recipes": ["published", "packaged"],
    "derived_recipes": ["static_int8", "float16", "fused_transformer", "four_bit"],
    "pytorch_recipes": [
        "image_classifier",
        "untrained_classifier",
        "caffe2_resnet",
        "text_encoder",
        "task_model",
    ],
    "decoder_recipes": ["language_model", "whisper_encoder", "whisper_decoder"],
    "tabular_recipes": ["tabular_pipeline"],
}


def make_model(entry: dict[str, Any], model: Path) -> None:
    shutil.rmtree(model.parent, ignore_errors=True)
    model.parent.mkdir(parents=True)
    module = next(name for name, recipes in RECIPE_MODULES.items() if entry["recipe"] in recipes)
    source = (
        model.parent.with_name(entry["base"]) / model.name if module == "derived_recipes" else entry["source"]
    )
    getattr(import_module(module), entry["recipe"])(source, model, **entry["options"])
    onnx.checker.check_model(model)


def subject_of(models: Path, name: str) -> Subject:
    entry = CATALOG[name]
    return Subject(
        models,
        name,
        entry["source"],
        entry.get("arithmetic") == "int8",
        subject_of(models, entry["base"]) if "base" in entry else None,
    )


def distance(case: Case, other: Oracle) -> float:
    """The largest relative L2 distance from a recorded output to that of another model."""
    return max(
        float(np.linalg.norm(values - outputs[name]) / np.linalg.norm(outputs[name]))
        for _, inputs, outputs in case.steps
        for name, values in other.run(inputs).items()
    )


def prepare(models: Path, name: str) -> None:
    entry, folder = CATALOG[name], models / name
    manifest = folder / "manifest.json"
    made_from = json.loads(manifest.read_text())["entry"] if manifest.exists() else {}
    if any(made_from.get(key) != entry[key] for key in ("recipe", "source", "options")):
        make_model(entry, folder / "model.onnx")
    # From here on, a failure costs the cases but not the export.
    manifest.write_text(json.dumps({"entry": entry | {"inputs": None}}))
    for file in folder.glob("case*"):
        file.unlink()

    subject = subject_of(models, name)
    cases = [KINDS[entry["inputs"]["kind"]](subject, *arguments) for arguments in entry["inputs"]["cases"]]
    stored = [case.store(folder, f"case{index}") for index, case in enumerate(cases)]
    if subject.int8 and subject.base:
        for case, record in zip(cases, stored, strict=True):
            record["quantizationError"] = distance(case, subject.base.oracle)
    manifest.write_text(json.dumps({"entry": entry, "cases": stored}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name", choices=CATALOG)
    arguments = parser.parse_args()
    print(f"Preparing {arguments.name}: {CATALOG[arguments.name]['description']}", flush=True)
    prepare(arguments.folder, arguments.name)


if __name__ == "__main__":
    main()
