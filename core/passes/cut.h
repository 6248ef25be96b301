#pragma once

#include "core/graph/graph.h"

namespace firecrest {

/// Where to cut a graph, by the names of values.
struct Cut {
  /// These become inputs, with a new symbol for each size that is not an integer.
  Strings inputs;
  /// The outputs of the result. Where there are none, the graph's own stay.
  Strings outputs;

  bool empty() const { return inputs.empty() && outputs.empty(); }
};

/// A copy of what the outputs depend on. Its inputs are the named ones, and then those of the original that
/// are still needed. Throws `invalid_edit` for a name that the graph lacks, and for an input that no output
/// depends on.
Graph cut_graph(const Graph& graph, const Cut& cut);

}  // namespace firecrest
