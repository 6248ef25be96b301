#pragma once

#include "core/passes/driver.h"

namespace firecrest {

/// Makes operators on float16 and bfloat16 compute in float32, and hand each other unrounded results. Inputs,
/// outputs and the model's own casts keep their dtypes.
void widen_half_floats(Graph& graph, RewriteCount& count);

}  // namespace firecrest
