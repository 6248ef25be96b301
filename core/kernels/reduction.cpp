#include "core/kernels/reduction.h"

#include <array>
#include <cmath>
#include <limits>

#include "core/kernels/copy_floats.h"
#include "core/kernels/simd_math.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

constexpr size_t strip_vectors = reduction_strip / lanes;
/// So many are folded in float, and the blocks in double, so that the error does not grow with the length.
constexpr size_t block_rows = 64;
using FloatStrip = std::array<float, reduction_strip>;
using Totals = std::array<double, reduction_strip>;

double identity_of(Fold fold) {
  if (fold == Fold::max) return -INFINITY;
  if (fold == Fold::min) return INFINITY;
  return fold == Fold::product ? 1 : 0;
}

/// Joins two partial results.
double merge(Fold fold, double total, double part) {
  if (fold == Fold::max || fold == Fold::min)
    return Extreme{fold == Fold::max}.replaces(total, part) ? part : total;
  return fold == Fold::product ? total * part : total + part;
}

/// Takes one more value into a result, where `log_sum_exp` stands for the sum of e^(value - shift).
double add_value(Fold fold, double total, double value, double shift) {
  if (fold == Fold::absolute_sum) value = std::abs(value);
  if (fold == Fold::square_sum) value *= value;
  if (fold == Fold::log_sum_exp) value = std::exp(value - shift);
  return merge(fold, total, value);
}

/// Setting every bit gives a NaN, which `at_least` and `at_most` then keep.
F32x4 nan_where_nan(F32x4 total, F32x4 value) {
  return simd::from_bits(simd::bits_of(total) | (value != value));  // NOLINT(misc-redundant-expression)
}

/// `add_value` on each column of `rows` rows, in float.
[[gnu::noinline]] FloatStrip fold_block(Fold fold, const float* x, size_t rows, size_t stride,
                                        const FloatStrip& shifts) {
  const auto run = [&](auto add) {
    F32x4 totals[strip_vectors];
    for (F32x4& total : totals) total = simd::splat(static_cast<float>(identity_of(fold)));
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < strip_vectors; ++i) {
        totals[i] = add(totals[i], simd::load(x + row * stride + i * lanes), simd::load(&shifts[i * lanes]));
      }
    }
    FloatStrip result;
    std::memcpy(result.data(), totals, sizeof totals);
    return result;
  };
  switch (fold) {
    case Fold::absolute_sum:
      return run([](F32x4 total, F32x4 v, F32x4) { return total + simd::abs(v); });
    case Fold::square_sum:
      return run([](F32x4 total, F32x4 v, F32x4) { return simd::multiply_add(v, v, total); });
    case Fold::product:
      return run([](F32x4 total, F32x4 v, F32x4) { return total * v; });
    case Fold::max:
      return run([](F32x4 total, F32x4 v, F32x4) { return nan_where_nan(simd::at_least(total, v), v); });
    case Fold::min:
      return run([](F32x4 total, F32x4 v, F32x4) { return nan_where_nan(simd::at_most(total, v), v); });
    case Fold::log_sum_exp:
      return run(
          [](F32x4 total, F32x4 v, F32x4 shift) { return total + simd::exp_of_nonpositive(v - shift); });
    default:
      return run([](F32x4 total, F32x4 v, F32x4) { return total + v; });
  }
}

Totals fold_columns(Fold fold, const float* x, size_t rows, size_t stride, const FloatStrip& shifts) {
  Totals totals;
  totals.fill(identity_of(fold));
  for (size_t row = 0; row < rows; row += block_rows) {
    const FloatStrip parts =
        fold_block(fold, x + row * stride, std::min(block_rows, rows - row), stride, shifts);
    for (size_t i = 0; i < reduction_strip; ++i) totals[i] = merge(fold, totals[i], parts[i]);
  }
  return totals;
}

/// A contiguous row is folded as the columns of a strip, which are then joined.
double fold_row(Fold fold, const float* x, size_t length, float shift) {
  double total = identity_of(fold);
  const size_t rows = length / reduction_strip;
  if (rows > 0) {
    FloatStrip shifts;
    shifts.fill(shift);
    for (const double part : fold_columns(fold, x, rows, reduction_strip, shifts))
      total = merge(fold, total, part);
  }
  for (size_t i = rows * reduction_strip; i < length; ++i) total = add_value(fold, total, x[i], shift);
  return total;
}

[[gnu::noinline]] Totals fold_strip(Fold fold, AxisSplit split, const float* x,
                                    const FloatStrip& shifts = {}) {
  if (split.inner == 1) return {fold_row(fold, x, split.length, shifts[0])};
  return fold_columns(fold, x, split.length, split.inner, shifts);
}

Totals log_sum_exp_of_strip(AxisSplit split, const float* x, size_t width) {
  Totals totals = fold_strip(Fold::max, split, x);
  FloatStrip largest = {};
  for (size_t i = 0; i < width; ++i) largest[i] = static_cast<float>(totals[i]);
  const Totals sums = fold_strip(Fold::log_sum_exp, split, x, largest);
  for (size_t i = 0; i < width; ++i) {
    if (std::isfinite(totals[i])) totals[i] += std::log(sums[i]);
  }
  return totals;
}

double finished(Finish finish, double total, double set_size) {
  if (finish == Finish::mean) return total / set_size;
  if (finish == Finish::square_root) return std::sqrt(total);
  return finish == Finish::logarithm ? std::log(total) : total;
}

template <typename Integer>
Integer fold_integers(Fold fold, const Integer* x, size_t length, size_t stride) {
  using Limits = std::numeric_limits<Integer>;
  using Bits = std::make_unsigned_t<Integer>;
  Integer total = fold == Fold::max   ? Limits::min()
                  : fold == Fold::min ? Limits::max()
                                      : fold == Fold::product;
#pragma GCC unroll 1
  for (size_t i = 0; i < length; ++i) {
    const Integer value = x[i * stride];
    switch (fold) {
      case Fold::max:
        total = std::max(total, value);
        break;
      case Fold::min:
        total = std::min(total, value);
        break;
      case Fold::product:
        total = static_cast<Integer>(static_cast<Bits>(total) * static_cast<Bits>(value));
        break;
      default:
        total = static_cast<Integer>(static_cast<Bits>(total) + static_cast<Bits>(value));
    }
  }
  return total;
}

}  // namespace

void reduce_floats(Reduction reduction, double set_size, AxisSplit split, const float* x, float* y,
                   size_t begin, size_t end) {
  const bool stays_in_floats = split.inner > 1 && split.length <= block_rows &&
                               reduction.fold != Fold::log_sum_exp &&
                               (reduction.finish == Finish::none || reduction.finish == Finish::mean);
  const float divisor = reduction.finish == Finish::mean ? static_cast<float>(set_size) : 1;
  for (size_t index = begin; index < end; ++index) {
    const Strip strip = split.strip(index, reduction_strip);
    if (stays_in_floats) {
      FloatStrip results = fold_block(reduction.fold, x + strip.start, split.length, split.inner, {});
      for (float& result : results) result /= divisor;
      copy_floats(results.data(), strip.width, y + strip.column);
      continue;
    }
    const Totals totals = reduction.fold == Fold::log_sum_exp
                              ? log_sum_exp_of_strip(split, x + strip.start, strip.width)
                              : fold_strip(reduction.fold, split, x + strip.start);
    for (size_t i = 0; i < strip.width; ++i) {
      y[strip.column + i] = static_cast<float>(finished(reduction.finish, totals[i], set_size));
    }
  }
}

template <typename Integer>
void reduce_integers(Fold fold, AxisSplit split, const Integer* x, Integer* y, size_t begin, size_t end) {
  for (size_t index = begin; index < end; ++index) {
    const Strip strip = split.strip(index, reduction_strip);
    for (size_t i = 0; i < strip.width; ++i) {
      y[strip.column + i] = fold_integers(fold, x + strip.start + i, split.length, split.inner);
    }
  }
}

template <typename Value>
void find_extremes(Extreme extreme, AxisSplit split, const Value* x, int64_t* indices, size_t begin,
                   size_t end) {
  for (size_t index = begin; index < end; ++index) {
    const Strip strip = split.strip(index, reduction_strip);
    for (size_t column = 0; column < strip.width; ++column) {
      const Value* values = x + strip.start + column;
      Value best = values[0];
      size_t best_index = 0;
      for (size_t i = 1; i < split.length; ++i) {
        if (!extreme.replaces(best, values[i * split.inner])) continue;
        best = values[i * split.inner];
        best_index = i;
      }
      indices[strip.column + column] = best_index;
    }
  }
}

template void reduce_integers(Fold, AxisSplit, const int32_t*, int32_t*, size_t, size_t);
template void reduce_integers(Fold, AxisSplit, const int64_t*, int64_t*, size_t, size_t);
template void find_extremes(Extreme, AxisSplit, const float*, int64_t*, size_t, size_t);
template void find_extremes(Extreme, AxisSplit, const int32_t*, int64_t*, size_t, size_t);
template void find_extremes(Extreme, AxisSplit, const int64_t*, int64_t*, size_t, size_t);

}  // namespace firecrest
