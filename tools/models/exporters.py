"""PyTorch's two ONNX exporters behind one call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import torch

# The names of each value's dynamic axes.
Axes = dict[str, dict[int, str]]

TOKEN_AXES = {0: "batch", 1: "sequence"}


class Function(torch.nn.Module):
    """A function of positional tensors that uses the weights of `model`."""

    def __init__(self, model: torch.nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model = model
        self.function = function

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.function(*inputs)


def export(
    module: torch.nn.Module,
    target: Path,
    *,
    examples: dict[str, torch.Tensor],
    inputs: Axes,
    outputs: Axes,
    exporter: Literal["torchscript", "dynamo"],
    opset: int,
    external_data: bool = False,
    fold_constants: bool = True,
) -> None:
    """Writes `module` to `target`."""
    shapes: dict[str, Any]
    if exporter == "dynamo":
        dims = {name: torch.export.Dim(name) for axes in inputs.values() for name in axes.values()}
        dynamic = tuple({axis: dims[name] for axis, name in inputs[value].items()} for value in examples)
        # A Function's inputs are all one argument to this exporter.
        shapes = {"dynamic_shapes": (dynamic,) if isinstance(module, Function) else dynamic}
    else:
        shapes = {"dynamic_axes": inputs | outputs}
    torch.onnx.export(
        module.eval(),
        tuple(examples.values()),
        target,
        input_names=list(examples),
        output_names=list(outputs),
        opset_version=opset,
        dynamo=exporter == "dynamo",
        external_data=external_data,
        do_constant_folding=fold_constants,
        verbose=False,
        **shapes,
    )
