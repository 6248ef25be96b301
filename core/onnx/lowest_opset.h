#pragma once

#include <map>

#include "core/graph/graph.h"

namespace firecrest::onnx {

using OpsetsByDomain = std::map<std::string_view, int64_t>;

/// For each domain in use, in bodies too: the lowest opset in which each of its operators has the form that
/// it has here, provided that attributes at their defaults are left out. The default domain is always there,
/// with at least 13.
OpsetsByDomain lowest_opsets(const Graph& graph);

/// Whether leaving the attribute out means the same.
bool is_at_default(const Operator& op, std::string_view attribute);

}  // namespace firecrest::onnx
