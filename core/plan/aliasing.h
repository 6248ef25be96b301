#pragma once

#include "core/plan/plan.h"

namespace firecrest {

/// Decides which steps overwrite an input, for a plan whose roles and roots are set. Every other reader of
/// any view of that input's root must run first, so in the full mode this may change the order.
/// Returns whether it did.
bool choose_destroyers(const Graph& graph, Plan& plan, AliasMode mode);

}  // namespace firecrest
