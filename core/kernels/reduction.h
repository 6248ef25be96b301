#pragma once

#include <cstddef>
#include <cstdint>

#include "core/kernels/axis_split.h"

namespace firecrest {

/// How the values of a set are combined into one.
enum class Fold : uint8_t { sum, absolute_sum, square_sum, product, max, min, log_sum_exp };

/// What is then done to that one value.
enum class Finish : uint8_t { none, mean, square_root, logarithm };

struct Reduction {
  Fold fold = Fold::sum;
  Finish finish = Finish::none;
};

/// The columns of one item of work for the functions below, which all write [outer, inner] results.
inline constexpr size_t reduction_strip = 16;

/// Reduces the strips from `begin` up to `end`. A mean divides by `set_size`. NaN wins in `max` and `min`.
/// It reads up to a strip past the end of `x`.
void reduce_floats(Reduction reduction, double set_size, AxisSplit split, const float* x, float* y,
                   size_t begin, size_t end);

/// For int32_t and int64_t, with `sum`, `product`, `max` or `min`. Overflow wraps.
template <typename Integer>
void reduce_integers(Fold fold, AxisSplit split, const Integer* x, Integer* y, size_t begin, size_t end);

/// Which extreme ArgMax or ArgMin looks for. NaN is beyond every number in both directions.
struct Extreme {
  bool is_largest = true;
  bool prefers_last = false;

  /// Whether `value` takes the place of `best`, which came before it.
  template <typename Value>
  bool replaces(Value best, Value value) const {
    if (value != value) return prefers_last || best == best;  // NOLINT(misc-redundant-expression)
    if (value == best) return prefers_last;
    return is_largest ? value > best : value < best;
  }
};

/// For float, int32_t and int64_t, along an axis that is not empty.
template <typename Value>
void find_extremes(Extreme extreme, AxisSplit split, const Value* x, int64_t* indices, size_t begin,
                   size_t end);

}  // namespace firecrest
