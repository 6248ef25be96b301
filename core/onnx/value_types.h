#pragma once

#include <string_view>

#include "core/graph/value_type.h"

namespace firecrest::onnx {

/// Reads an encoded TypeProto, and throws for a type that no value of ours can have. Each dynamic axis gets
/// a symbol of its own, because files give one name to axes whose sizes differ.
ValueType parse_value_type(std::string_view bytes);

}  // namespace firecrest::onnx
