"""Joins two decoders in the form of the hubs' decoder_model_merged.onnx: an If over shared weights."""

import onnx
from onnx import TensorProto, helper


def branch_of(model: onnx.ModelProto, name: str, weights: dict[bytes, TensorProto]) -> onnx.GraphProto:
    """The model's nodes, which read their weights from `weights`. Those that it lacks are added."""
    renamed = {}
    for weight in model.graph.initializer:
        old_name, weight.name = weight.name, ""
        shared = weights.setdefault(weight.SerializeToString(), weight)
        shared.name = shared.name or f"{name}/{old_name}"
        renamed[old_name] = shared.name
    for node in model.graph.node:
        node.input[:] = [renamed.get(value, value) for value in node.input]
    return helper.make_graph(model.graph.node, name, [], model.graph.output)


def merge_decoders(first: onnx.ModelProto, later: onnx.ModelProto, empty_shape: list[int]) -> onnx.ModelProto:
    """`later` lacks the last outputs of `first`, and gives empty tensors in their place."""
    weights: dict[bytes, TensorProto] = {}
    without_cache, with_cache = branch_of(first, "no_past", weights), branch_of(later, "with_past", weights)
    for output in first.graph.output[len(later.graph.output) :]:
        empty = helper.make_tensor(output.name, TensorProto.FLOAT, empty_shape, [])
        with_cache.node.append(helper.make_node("Constant", [], [output.name], value=empty))
        with_cache.output.append(helper.make_tensor_value_info(output.name, TensorProto.FLOAT, empty_shape))

    switch = helper.make_tensor_value_info("use_cache_branch", TensorProto.BOOL, [1])
    inputs = {value.name: value for value in (*first.graph.input, *later.graph.input, switch)}
    names = [output.name for output in first.graph.output]
    choice = helper.make_node("If", [switch.name], names, then_branch=with_cache, else_branch=without_cache)
    graph = helper.make_graph(
        [choice], "merged", list(inputs.values()), first.graph.output, list(weights.values())
    )
    return helper.make_model(graph, ir_version=first.ir_version, opset_imports=first.opset_import)
