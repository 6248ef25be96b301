#pragma once

#include <vector>

#include "core/onnx/messages.h"

namespace firecrest::onnx {

/// `Conv node "stem"`, for messages.
std::string describe(const NodeProto& node);

/// The nodes with producers before their readers, and otherwise as in the file. A node reads what its graphs
/// capture. `given` names the values that exist beforehand.
/// Throws for a cycle, and for a value with no producer or with two.
std::vector<const NodeProto*> sort_nodes(const std::vector<NodeProto>& nodes, const NameIndex& given);

}  // namespace firecrest::onnx
