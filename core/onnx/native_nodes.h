#pragma once

#include <string_view>
#include <vector>

#include "core/graph/graph.h"
#include "core/onnx/messages.h"
#include "core/onnx/tensors.h"

// The nodes of `firecrest_domain`, which only .crest files hold.

namespace firecrest::onnx {

/// It rises when a node of the domain changes its meaning. The old meaning must then stay readable.
inline constexpr int64_t firecrest_domain_version = 1;

/// The node that stands for a `ReshapePremise`. It is no operator.
inline constexpr std::string_view premise_node = "ReshapePremise";

/// Throws where a ModelProto imports a later version of the domain.
void check_domain_version(std::string_view model);

/// Whether it is in the domain, and known.
bool is_native(const NodeProto& node);

/// Gives the variable for each output.
std::vector<Variable*> add_native(const NodeProto& node, std::vector<Variable*> inputs,
                                  const TensorReader& tensors, Graph& graph);

}  // namespace firecrest::onnx
