#pragma once

#include "core/kernels/axis_split.h"

namespace firecrest {

/// The columns of one item of work for `sum_along_strips`.
inline constexpr size_t running_sum_strip = 32;

struct RunningSum {
  AxisSplit split;
  /// An element is left out of its own sum.
  bool is_exclusive = false;
  bool is_reversed = false;
};

/// For float, uint32_t and uint64_t. Floats are summed in double. `y` may be `x`.
template <typename Value>
void sum_along_strips(const RunningSum& sum, const void* x, void* y, size_t begin, size_t end);

}  // namespace firecrest
