#pragma once

#include "core/plan/plan.h"

namespace firecrest {

/// Fills in `slots` for a plan whose order and roots are set. Results of steps share a slot where their
/// lifetimes do not overlap, or where a step may overwrite an input that it is the last to read.
void assign_slots(const Graph& graph, Plan& plan);

/// The bytes of a value if every symbolic size were `symbol_size`.
int64_t estimate_bytes(const ValueType& type, int64_t symbol_size);

}  // namespace firecrest
