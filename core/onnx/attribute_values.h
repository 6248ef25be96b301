#pragma once

#include "core/onnx/messages.h"
#include "core/onnx/tensors.h"

namespace firecrest::onnx {

/// Throws for the kinds that no operator takes, such as graphs.
Attribute read_attribute(const AttributeProto& attribute, const TensorReader& tensors);

/// The value of a Constant node, whichever of its attributes gives it.
Constant constant_node_value(const Attributes& attributes, StringTable& strings);

}  // namespace firecrest::onnx
