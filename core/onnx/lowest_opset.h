#pragma once

#include "core/graph/graph.h"

namespace firecrest::onnx {

/// The lowest opset, from 13 on, in which each operator has the form that it has here, provided that
/// attributes at their defaults are left out. It looks into bodies.
int64_t lowest_opset(const Graph& graph);

/// Whether leaving the attribute out means the same.
bool is_at_default(const Operator& op, std::string_view attribute);

}  // namespace firecrest::onnx
