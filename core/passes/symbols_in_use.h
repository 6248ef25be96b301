#pragma once

#include "core/graph/graph.h"

// An optimised graph holds expressions over its inputs' sizes. An input that has one of their symbols is
// needed even if nothing reads it.

namespace firecrest {

/// These add the symbols that a run evaluates, unless they are there already.
void add_symbols_of(const Operator& op, Dims& symbols);
void add_symbols_of_premises(const Graph& graph, Dims& symbols);

}  // namespace firecrest
