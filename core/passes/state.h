#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/graph/graph.h"

// State is an output that the next run takes as an input, such as a decoder's cache.

namespace firecrest {

struct StateNames {
  std::string output;
  std::string input;
};

/// Positions among the graph's outputs and inputs.
struct StateLink {
  size_t output;
  size_t input;
  /// Where the state is kept. These are the same two, unless the model appends to it. Then they are further
  /// ones, with the axis that grows moved to the front, so that appending leaves the old bytes where they
  /// are.
  size_t kept_output = output;
  size_t kept_input = input;
  /// The permutation to that form, or else empty.
  Ints order;
};

/// The pairs that exporters' usual names suggest, such as present.0.key and past_key_values.0.key. Throws
/// where there are none.
std::vector<StateNames> guess_state(const Graph& graph);

/// Throws `invalid_input` for names and types that make no state.
std::vector<StateLink> link_state(Graph& graph, std::span<const StateNames> names);

/// Whether the kept output starts with the kept input's bytes, so that the two can have the same storage.
bool extends_its_input(const Graph& graph, const StateLink& link);

}  // namespace firecrest
