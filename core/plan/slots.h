#pragma once

#include "core/plan/plan.h"

namespace firecrest {

inline constexpr size_t lives_on = SIZE_MAX;

/// By variable id, for roots: the position in the plan's order after which nothing reads it, or `lives_on`.
/// Only results of steps ever die. Feeds and shape arithmetic are written before the steps that precede their
/// readers, and the latter is kept from run to run.
std::vector<size_t> find_last_reads(const Graph& graph, const Plan& plan);

/// Fills in `slots` for a plan whose order, roots and destroyers are set. A destroyer takes over its victim's
/// slot, and other results of steps share one where their lifetimes do not overlap.
void assign_slots(const Graph& graph, Plan& plan);

/// The bytes of a value if every symbolic size were `symbol_size`.
int64_t estimate_bytes(const ValueType& type, int64_t symbol_size);

struct MemoryEstimate {
  /// All slots, without the kernels' scratch memory.
  uint64_t working_bytes = 0;
  /// If no two values shared a slot.
  uint64_t unplanned_bytes = 0;
};

/// Leaves out the graph's bodies, which have plans of their own.
MemoryEstimate estimate_memory(const Graph& graph, const Plan& plan, int64_t symbol_size = 1);

}  // namespace firecrest
