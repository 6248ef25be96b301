#pragma once

#include "core/base/tensor.h"
#include "core/kernels/small_floats.h"

namespace firecrest {

/// Cast, between any two dtypes but strings. The last two arguments concern only a result of small floats.
void cast_tensor(TensorView from, const TensorView& into, bool saturate = true,
                 PowerRounding rounding = PowerRounding::up);

}  // namespace firecrest
