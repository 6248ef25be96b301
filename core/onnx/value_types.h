#pragma once

#include <string_view>

#include "core/graph/value_type.h"
#include "core/onnx/messages.h"

namespace firecrest::onnx {

/// Reads an encoded TypeProto, and throws for a type that no value of ours can have. Each dynamic axis gets
/// a symbol of its own, because files give one name to axes whose sizes differ.
ValueType parse_value_type(std::string_view bytes);

/// For a type that is only a hint: one that makes no sense has no dtype, and so gives way to the inferred
/// one.
ValueType declared_type(const ValueInfoProto& value);

}  // namespace firecrest::onnx
