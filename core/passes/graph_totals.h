#pragma once

#include <cstdint>

#include "core/graph/graph.h"

// Sums over a graph and its bodies.

namespace firecrest {

uint64_t count_operators(const Graph& graph);

/// Of the constants that are read. One that two bodies have counts for each, as each loads it.
uint64_t bytes_of_constants(const Graph& graph);

}  // namespace firecrest
