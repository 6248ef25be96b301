#pragma once

#include "core/plan/plan.h"

namespace firecrest {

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
