"""Lists the nodes that one run of a model executes, with the types and shapes of their inputs and outputs."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime


def operands(profiled: list[dict[str, list[int]]]) -> list[dict[str, Any]]:
    return [{"type": type_name, "shape": shape} for entry in profiled for type_name, shape in entry.items()]


def trace(model: Path, feeds: dict[str, Any]) -> list[dict[str, Any]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # The profile leaves out a weight that has been packed.
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.enable_profiling = True
    with tempfile.TemporaryDirectory() as folder:
        options.profile_file_prefix = str(Path(folder) / "profile")
        session = onnxruntime.InferenceSession(model, options)
        session.run(None, feeds)
        events = json.loads(Path(session.end_profiling()).read_text())
    return [
        {
            "operator": event["args"]["op_name"],
            "inputs": operands(event["args"]["input_type_shape"]),
            "outputs": operands(event["args"]["output_type_shape"]),
        }
        for event in events
        if event["name"].endswith("_kernel_time")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path, help="holds the inputs' files")
    parser.add_argument("inputs", type=json.loads, help="the dtype, shape and file of each input, as JSON")
    parser.add_argument("result", type=Path)
    arguments = parser.parse_args()
    feeds = {
        name: np.fromfile(arguments.folder / stored["file"], stored["dtype"]).reshape(stored["shape"])
        for name, stored in arguments.inputs.items()
    }
    arguments.result.write_text(json.dumps(trace(arguments.model, feeds)))


if __name__ == "__main__":
    main()
