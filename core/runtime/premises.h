#pragma once

#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

/// Inference takes a symbolic size in a Reshape literally, although a 0 there means "copy the input's size".
/// A Reshape that runs finds out for itself. This stands guard for one that the rewrites have removed.
struct ReshapePremise {
  const Operator* reshape;
  Dim size;
  Dim copied_if_zero;
};

std::vector<ReshapePremise> premises_of_removed_reshapes(const Graph& graph);

/// Throws `invalid_input` where the premise does not hold in this run.
void check_premise(const ReshapePremise& premise, const Bindings& bindings);

}  // namespace firecrest
