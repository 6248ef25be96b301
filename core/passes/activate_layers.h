#pragma once

#include "core/graph/graph.h"

namespace firecrest {

/// Takes elementwise functions of one input into the layers before them. It is for a GPU, where that saves a
/// dispatch and a trip through memory, and comes after `tune_graph`.
void activate_layers(Graph& graph);

}  // namespace firecrest
