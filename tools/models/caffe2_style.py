"""Builds a ResNet with the habits of the ONNX model zoo's Caffe2 export.

Those are: opset 9, IR version 3, initializers also listed as inputs, unfolded BatchNormalization,
Sum for the shortcuts, and AveragePool, Reshape, Gemm and Softmax for the head.
"""

from typing import Any

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper


class GraphWriter:
    """Collects nodes and weights, and names their values."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def weight(self, values: torch.Tensor) -> str:
        name = f"gpu_0/w_{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(values.detach().numpy(), name))
        return name

    def node(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        output = f"gpu_0/{op_type.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op_type, inputs, [output], **attributes))
        return output

    def normalized_conv(self, x: str, conv: Any, norm: Any) -> str:
        x = self.node(
            "Conv",
            x,
            self.weight(conv.weight),
            kernel_shape=conv.kernel_size,
            strides=conv.stride,
            pads=conv.padding * 2,
        )
        statistics = (norm.weight, norm.bias, norm.running_mean, norm.running_var)
        return self.node("BatchNormalization", x, *map(self.weight, statistics), epsilon=norm.eps)

    def bottleneck(self, x: str, block: Any) -> str:
        y = self.node("Relu", self.normalized_conv(x, block.conv1, block.bn1))
        y = self.node("Relu", self.normalized_conv(y, block.conv2, block.bn2))
        y = self.normalized_conv(y, block.conv3, block.bn3)
        shortcut = self.normalized_conv(x, *block.downsample) if block.downsample else x
        return self.node("Relu", self.node("Sum", y, shortcut))


def build_resnet(resnet: Any) -> onnx.ModelProto:
    """The ONNX model of a timm ResNet that is made of bottleneck blocks."""
    writer = GraphWriter()
    x = writer.node("Relu", writer.normalized_conv("input", resnet.conv1, resnet.bn1))
    x = writer.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
    for block in (*resnet.layer1, *resnet.layer2, *resnet.layer3, *resnet.layer4):
        x = writer.bottleneck(x, block)
    x = writer.node("AveragePool", x, kernel_shape=[7, 7], strides=[1, 1], pads=[0, 0, 0, 0])
    x = writer.node("Reshape", x, writer.weight(torch.tensor([-1, resnet.fc.in_features])))
    head = map(writer.weight, (resnet.fc.weight, resnet.fc.bias))
    x = writer.node("Softmax", writer.node("Gemm", x, *head, transB=1))

    describe = helper.make_tensor_value_info
    inputs = [describe("input", TensorProto.FLOAT, ["N", 3, 224, 224])]
    inputs += [describe(weight.name, weight.data_type, weight.dims) for weight in writer.weights]
    outputs = [describe(x, TensorProto.FLOAT, ["N", resnet.fc.out_features])]
    graph = helper.make_graph(writer.nodes, "resnet", inputs, outputs, writer.weights)
    return helper.make_model(graph, ir_version=3, opset_imports=[helper.make_opsetid("", 9)])
