"""Seeded inputs for a model, and the outputs that onnxruntime gives for them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Tensors = dict[str, NDArray[Any]]

# Token ids in BERT's uncased vocabulary.
PAD, CLS, SEP = 0, 101, 102
FIRST_WORD, VOCABULARY_SIZE = 1996, 30522


def images(shape: list[int], random: np.random.Generator) -> Tensors:
    """Noise with the mean and variance of a normalised photograph."""
    return {"input": random.standard_normal(shape, dtype=np.float32)}


def sentences(shape: list[int], random: np.random.Generator) -> Tensors:
    """Random words between CLS and SEP. The first row is full; the others are padded."""
    rows, length = shape
    lengths = np.array([length, *random.integers(3, length, rows - 1)])
    positions = np.arange(length)
    mask = positions < lengths[:, None]
    ids = np.where(mask, random.integers(FIRST_WORD, VOCABULARY_SIZE, shape), PAD)
    ids[:, 0] = CLS
    ids[np.arange(rows), lengths - 1] = SEP
    second_half = mask & (positions > lengths[:, None] // 2)
    tensors = {"input_ids": ids, "attention_mask": mask, "token_type_ids": second_half}
    return {name: values.astype(np.int64) for name, values in tensors.items()}


INPUT_KINDS: dict[str, Callable[[list[int], np.random.Generator], Tensors]] = {
    "images": images,
    "sentences": sentences,
}


def run_onnxruntime(model: Path, feeds: list[Tensors]) -> list[Tensors]:
    """The outputs for each set of feeds, with onnxruntime's own rewrites turned off."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options)
    names = [output.name for output in session.get_outputs()]
    return [dict(zip(names, session.run(names, inputs), strict=True)) for inputs in feeds]


def store(tensors: Tensors, folder: Path, stem: str) -> dict[str, Any]:
    """Writes each tensor's raw bytes to a file, and returns their descriptions."""
    described = {}
    for index, (name, values) in enumerate(tensors.items()):
        file = f"{stem}-{index}.bin"
        values.tofile(folder / file)
        described[name] = {"dtype": values.dtype.name, "shape": values.shape, "file": file}
    return described


def record_cases(model: Path, kind: str, shapes: list[list[int]]) -> list[dict[str, Any]]:
    """Stores one case for each shape beside `model`, and returns their descriptions."""
    random = np.random.default_rng(0)
    feeds = [INPUT_KINDS[kind](shape, random) for shape in shapes]
    results = run_onnxruntime(model, feeds)
    return [
        {
            "inputs": store(inputs, model.parent, f"case{index}-input"),
            "outputs": store(outputs, model.parent, f"case{index}-output"),
        }
        for index, (inputs, outputs) in enumerate(zip(feeds, results, strict=True))
    ]
