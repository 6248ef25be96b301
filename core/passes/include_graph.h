#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

/// Copies `other`, which shares the strings of `into` and is not the same graph, with these values in place
/// of its inputs. Gives the counterparts of its outputs. Throws `invalid_edit` for a value that can never fit
/// its input. It may then leave operators that nothing reads.
std::vector<Variable*> include_graph(Graph& into, const Graph& other, std::span<Variable* const> inputs);

}  // namespace firecrest
