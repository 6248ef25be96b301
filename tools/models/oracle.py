"""Python's onnxruntime, as the source of expected outputs."""

from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

Array = NDArray[Any]
Tensors = dict[str, Array]


class Oracle:
    """Runs a model as it is written, with onnxruntime's own rewrites turned off unless it is int8."""

    def __init__(self, model: Path, *, int8: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        levels = onnxruntime.GraphOptimizationLevel
        options.graph_optimization_level = levels.ORT_ENABLE_EXTENDED if int8 else levels.ORT_DISABLE_ALL
        # Otherwise its products of uint8 and int8 saturate on processors without VNNI. The cure is one of its
        # rewrites, so this has no effect while they are off.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self.session = onnxruntime.InferenceSession(model, options)
        self.input_shapes: dict[str, list[Any]] = {
            value.name: value.shape for value in self.session.get_inputs()
        }

    def run(self, values: Tensors) -> Tensors:
        """The outputs. Values that the model has no input for are ignored."""
        names = [output.name for output in self.session.get_outputs()]
        results = self.session.run(names, {name: values[name] for name in self.input_shapes})
        return dict(zip(names, results, strict=True))
