#pragma once

#include "core/graph/graph.h"

namespace firecrest::onnx {

/// The lowest opset in which each operator of the domain has the form that it has here, provided that
/// attributes at their defaults are left out. It looks into bodies. It is at least 13 for the default domain,
/// and 0 for another that is not used.
int64_t lowest_opset(const Graph& graph, std::string_view domain = "");

/// Whether leaving the attribute out means the same.
bool is_at_default(const Operator& op, std::string_view attribute);

}  // namespace firecrest::onnx
