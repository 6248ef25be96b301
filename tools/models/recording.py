"""Stores runs of onnxruntime, for replay.mjs to repeat."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from oracle import Array, Oracle, Tensors


@dataclass
class Case:
    """Runs that follow one another. An input keeps its value until a step or a carried output replaces it."""

    # The input that each of these outputs becomes, unless it is empty.
    carry: dict[str, str] = field(default_factory=dict)
    # Whether the likeliest tokens of `logits` become `input_ids`.
    greedy: bool = False
    text: list[str] = field(default_factory=list)
    steps: list[tuple[str, Tensors, Tensors]] = field(default_factory=list)
    values: Tensors = field(default_factory=dict)

    def run(self, name: str, model: Oracle, inputs: Tensors) -> "Case":
        self.values |= inputs
        outputs = model.run(self.values)
        self.steps.append((name, inputs, outputs))
        for output, target in self.carry.items():
            if output in outputs and outputs[output].size > 0:
                self.values[target] = outputs[output]
        if self.greedy and "logits" in outputs:
            self.values["input_ids"] = outputs["logits"][:, -1:].argmax(-1).astype(np.int64)
        return self

    def store(self, folder: Path, stem: str) -> dict[str, Any]:
        steps = []
        for index, (name, inputs, outputs) in enumerate(self.steps):
            # A cache repeats its earlier content, so the steps between the first and the last leave it out.
            is_between = self.greedy and 1 < index < len(self.steps) - 1
            kept = {key: value for key, value in outputs.items() if not (is_between and key in self.carry)}
            steps.append(
                {
                    "model": name,
                    "inputs": store_tensors(inputs, folder, f"{stem}-{index}-input"),
                    "outputs": store_tensors(without_maps(kept), folder, f"{stem}-{index}-output"),
                }
            )
        return {"carry": self.carry, "greedy": self.greedy, "text": self.text, "steps": steps}


def without_maps(outputs: Tensors) -> Tensors:
    """Turns each sequence of maps into a tensor of sorted keys and one of their values."""
    tensors: Tensors = {}
    for name, value in outputs.items():
        if isinstance(value, list):
            tensors[f"{name} keys"] = np.array([sorted(row) for row in value], object)
            rows = [[row[key] for key in sorted(row)] for row in value]
            tensors[f"{name} values"] = np.array(rows, np.float32)
        else:
            tensors[name] = value
    return tensors


def store_tensors(tensors: Tensors, folder: Path, stem: str) -> dict[str, Any]:
    return {
        name: store_tensor(values, folder, f"{stem}-{index}")
        for index, (name, values) in enumerate(tensors.items())
    }


def store_tensor(values: Array, folder: Path, file: str) -> dict[str, Any]:
    """Writes raw bytes, or strings as JSON, and returns the description."""
    is_text = values.dtype == object
    (folder / file).write_bytes(json.dumps(values.ravel().tolist()).encode() if is_text else values.tobytes())
    return {"dtype": "string" if is_text else values.dtype.name, "shape": values.shape, "file": file}
