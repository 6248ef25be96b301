"""PyTorch's two ONNX exporters behind one call."""

from pathlib import Path
from typing import Any, Literal

import torch


def export(
    module: torch.nn.Module,
    target: Path,
    *,
    examples: dict[str, torch.Tensor],
    input_axes: dict[int, str],
    outputs: dict[str, dict[int, str]],
    exporter: Literal["torchscript", "dynamo"],
    opset: int,
    external_data: bool = False,
    fold_constants: bool = True,
) -> None:
    """Writes `module` to `target`. `input_axes` names the dynamic axes that all inputs share."""
    shapes: dict[str, Any]
    if exporter == "dynamo":
        dynamic = {axis: torch.export.Dim(name) for axis, name in input_axes.items()}
        shapes = {"dynamic_shapes": tuple(dynamic for _ in examples)}
    else:
        shapes = {"dynamic_axes": dict.fromkeys(examples, input_axes) | outputs}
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
