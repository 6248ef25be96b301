#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

/// What a copy reads in place of a value of the original graph.
struct StandIn {
  const Variable* original;
  Variable* replacement;
};

/// Copies into another graph, which shares `from`'s strings, all that `results` depend on, and returns their
/// counterparts. The copy stops at values that have a stand-in; each graph input that it reaches needs one.
/// Types are inferred afresh, so stand-ins may have other shapes. Bodies are copied too. Where it throws,
/// it may leave operators in `into` that nothing reads.
///
/// Expressions over `from`'s symbols, in `Sizes` operators and premises, are restated in the stand-ins'
/// sizes. That throws `invalid_edit` where such a size is not bindable.
std::vector<Variable*> copy_operators(const Graph& from, std::span<const StandIn> stand_ins,
                                      std::span<const Variable* const> results, Graph& into);

/// The whole graph, less dead code, with inputs of these types.
Graph copy_graph(const Graph& from, std::span<const ValueType> input_types);
Graph copy_graph(const Graph& from);

/// The attributes with a copy of each body, since passes change a body in place.
Attributes with_copied_bodies(Attributes attributes);

}  // namespace firecrest
