#pragma once

#include "core/graph/graph.h"

// What can be told about a graph without loading its weights. Each dynamic size counts as 1.

namespace firecrest::cli {

/// The plan's estimate for the values between operators.
uint64_t estimate_working_bytes(const Graph& graph);

struct Flops {
  /// Two for each multiply-add of a convolution or a matrix product. A body counts as running once.
  double total = 0;
  /// Such operators whose sizes only a run can tell.
  uint64_t uncounted_operators = 0;
};
Flops count_flops(const Graph& graph);

bool has_dynamic_sizes(const Graph& graph);

}  // namespace firecrest::cli
