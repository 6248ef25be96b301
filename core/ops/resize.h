#pragma once

#include <vector>

#include "core/graph/op_def.h"
#include "core/kernels/axis_filter.h"

namespace firecrest {

/// Whether each element of the result is a copy of one of the input.
bool resize_only_moves(const Attributes& attributes);

/// Resize as one filter for each axis that it changes. Those that shrink most come first, so that nothing on
/// the way is larger than both the input and the result, and among equals the innermost. It reads only the
/// shapes and the inputs that decide them, so a step can call it before a run.
std::vector<AxisFilter> resize_filters(const KernelCall& call);

}  // namespace firecrest
