#include "core/kernels/running_sum.h"

#include <type_traits>

namespace firecrest {

template <typename Value>
void sum_along_strips(const RunningSum& sum, const void* x, void* y, size_t begin, size_t end) {
  using Total = std::conditional_t<std::is_floating_point_v<Value>, double, Value>;
  const AxisSplit split = sum.split;
  const bool is_exclusive = sum.is_exclusive;
  for (size_t index = begin; index < end; ++index) {
    const Strip strip = split.strip(index, running_sum_strip);
    Total totals[running_sum_strip];
    std::fill_n(totals, strip.width, 0);
    for (size_t i = 0; i < split.length; ++i) {
      const size_t row = strip.start + (sum.is_reversed ? split.length - 1 - i : i) * split.inner;
      for (size_t column = 0; column < strip.width; ++column) {
        const Total before = totals[column];
        totals[column] += static_cast<const Value*>(x)[row + column];
        static_cast<Value*>(y)[row + column] = static_cast<Value>(is_exclusive ? before : totals[column]);
      }
    }
  }
}

template void sum_along_strips<float>(const RunningSum&, const void*, void*, size_t, size_t);
template void sum_along_strips<uint32_t>(const RunningSum&, const void*, void*, size_t, size_t);
template void sum_along_strips<uint64_t>(const RunningSum&, const void*, void*, size_t, size_t);

}  // namespace firecrest
