#pragma once

#include <map>
#include <string>

#include "core/graph/graph.h"

namespace firecrest {

/// Sizes for a graph's dynamic input axes.
struct FixedSizes {
  /// In a shape: the axis stays as it is.
  static constexpr int64_t unchanged = -1;

  /// By the name of a dimension, for every axis that has this name.
  std::map<std::string, int64_t> dimensions;
  /// By the name of an input. These win over `dimensions`.
  std::map<std::string, Ints> shapes;

  bool empty() const { return dimensions.empty() && shapes.empty(); }
  /// Moves out those that name an input of the graph, or a dimension of one.
  FixedSizes take_those_of(const Graph& graph);
};

/// A copy whose inputs have these sizes. Throws `invalid_edit` for a name that the graph lacks, for a shape
/// that contradicts its input's, and where an operator does not accept the sizes.
Graph fix_sizes(const Graph& graph, const FixedSizes& sizes);

}  // namespace firecrest
