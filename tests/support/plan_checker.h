#pragma once

#include <gtest/gtest.h>

#include "core/plan/plan.h"

namespace firecrest::test {

/// Plays a run through, noting which value each slot holds, and fails at the first read of one that is gone.
/// It takes only order, roles, segments and slots from the plan, and shares no code with the planner.
testing::AssertionResult is_safe(const Graph& graph, const Plan& plan);

}  // namespace firecrest::test
