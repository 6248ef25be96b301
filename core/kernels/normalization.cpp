#include "core/kernels/normalization.h"

#include <cmath>

#include "core/kernels/simd_math.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;
using simd::splat;

/// Up to four neighbouring floats, at the same offset in every operand.
struct Chunk {
  size_t offset;
  size_t width;

  [[gnu::always_inline]] F32x4 load(const float* from, float rest = 0) const {
    return width == lanes ? simd::load(from + offset) : simd::load_first(from + offset, width, splat(rest));
  }
  [[gnu::always_inline]] void store(float* into, F32x4 value) const {
    if (width == lanes) return simd::store(into + offset, value);
    simd::store_first(into + offset, width, value);
  }
};

/// Contiguous values, spread over the lanes.
struct Row {
  size_t length;

  size_t chunks() const { return (length + lanes - 1) / lanes; }

  template <typename Visit>
  [[gnu::always_inline, gnu::flatten]] void visit(size_t begin, size_t end, const Visit& on_chunk) const {
    const size_t whole = std::min(end, length / lanes);
    for (size_t i = begin; i < whole; ++i) on_chunk(Chunk{i * lanes, lanes});
    if (whole < end) on_chunk(Chunk{whole * lanes, length % lanes});
  }

  static F32x4 merge_sums(F32x4 sums) { return splat(simd::sum_of_lanes(sums)); }
  static F32x4 merge_maxima(F32x4 x) { return splat(simd::largest_lane(x)); }
};

/// Independent columns, one to a lane.
struct Columns {
  size_t length;
  size_t stride;
  size_t width;

  size_t chunks() const { return length; }

  template <typename Visit>
  [[gnu::always_inline, gnu::flatten]] void visit(size_t begin, size_t end, const Visit& on_chunk) const {
    for (size_t i = begin; i < end; ++i) on_chunk(Chunk{i * stride, width});
  }

  static F32x4 merge_sums(F32x4 sums) { return sums; }
  static F32x4 merge_maxima(F32x4 maxima) { return maxima; }
};

/// Short blocks are summed in float and the blocks in double, so that the error does not grow with the
/// length.
template <typename Line, typename Term>
[[gnu::always_inline]] inline F32x4 sum_along(const Line& line, const Term& term) {
  constexpr size_t block = 64;
  double totals[lanes] = {};
  for (size_t begin = 0; begin < line.chunks(); begin += block) {
    F32x4 sums = {};
    line.visit(begin, std::min(begin + block, line.chunks()),
               [&](Chunk chunk) __attribute__((flatten)) { sums += term(chunk); });
    for (size_t lane = 0; lane < lanes; ++lane) totals[lane] += sums[lane];
  }
  F32x4 rounded = {};
  for (size_t lane = 0; lane < lanes; ++lane) rounded[lane] = static_cast<float>(totals[lane]);
  return Line::merge_sums(rounded);
}

template <typename Line>
void softmax_along(const Line line, bool as_logarithm, const float* x, float* y) {
  F32x4 largest = splat(-INFINITY);
  line.visit(0, line.chunks(),
             [&](Chunk chunk) { largest = simd::at_least(largest, chunk.load(x, -INFINITY)); });
  largest = Line::merge_maxima(largest);

  const F32x4 sum = sum_along(line, [&](Chunk chunk) {
    const F32x4 shifted = chunk.load(x, -INFINITY) - largest;
    const F32x4 exponential = simd::exp_of_nonpositive(shifted);
    chunk.store(y, as_logarithm ? shifted : exponential);
    return exponential;
  });

  if (as_logarithm) {
    const F32x4 logarithm = {std::log(sum[0]), std::log(sum[1]), std::log(sum[2]), std::log(sum[3])};
    line.visit(0, line.chunks(), [&](Chunk chunk) { chunk.store(y, chunk.load(y) - logarithm); });
  } else {
    const F32x4 inverse = 1.0F / sum;
    line.visit(0, line.chunks(), [&](Chunk chunk) { chunk.store(y, chunk.load(y) * inverse); });
  }
}

/// A mean as the sum of two floats, which keeps the digits that a large common offset would cancel.
struct Center {
  explicit Center(double mean) : high(static_cast<float>(mean)), low(static_cast<float>(mean - high)) {}

  F32x4 distance(F32x4 x) const { return x - high - low; }

  float high;
  float low;
};

}  // namespace

void softmax_strips(bool as_logarithm, AxisSplit split, const float* x, float* y, size_t begin, size_t end) {
  for (size_t index = begin; index < end; ++index) {
    const Strip strip = split.strip(index, softmax_strip);
    if (split.inner == 1) {
      softmax_along(Row{split.length}, as_logarithm, x + strip.start, y + strip.start);
    } else {
      softmax_along(Columns{split.length, split.inner, strip.width}, as_logarithm, x + strip.start,
                    y + strip.start);
    }
  }
}

RowStatistics measure_row(size_t length, float epsilon, const float* x) {
  const Row row{length};
  // Summing distances from one of the values keeps the digits that a large common offset would cancel.
  const float pivot = length > 0 && std::isfinite(x[0]) ? x[0] : 0;
  const double distances = sum_along(row, [&](Chunk chunk) { return chunk.load(x, pivot) - pivot; })[0];
  const double mean = pivot + distances / length;

  const Center center(mean);
  const double squares = sum_along(row, [&](Chunk chunk) {
    const F32x4 distance = center.distance(chunk.load(x));
    if (chunk.width == lanes) return distance * distance;
    return simd::select(simd::I32x4{0, 1, 2, 3} < static_cast<int32_t>(chunk.width), distance * distance,
                        F32x4{});
  })[0];
  return {mean, 1 / std::sqrt(squares / length + epsilon)};
}

RowStatistics normalize_row(size_t length, float epsilon, const float* x, const float* scale,
                            const float* bias, float* y) {
  const Row row{length};
  const RowStatistics statistics = measure_row(length, epsilon, x);
  const Center center(statistics.mean);
  const F32x4 factor = splat(static_cast<float>(statistics.inverse_deviation));
  row.visit(0, row.chunks(), [&](Chunk chunk) {
    chunk.store(y, simd::multiply_add(center.distance(chunk.load(x)) * factor, chunk.load(scale),
                                      bias ? chunk.load(bias) : F32x4{}));
  });
  return statistics;
}

void normalize_plane(size_t length, RowStatistics statistics, const float* x, float scale, float bias,
                     float* y) {
  const Row row{length};
  const Center center(statistics.mean);
  const F32x4 factor = splat(static_cast<float>(statistics.inverse_deviation * scale));
  row.visit(0, row.chunks(), [&](Chunk chunk) {
    chunk.store(y, simd::multiply_add(center.distance(chunk.load(x)), factor, splat(bias)));
  });
}

void divide_row_by_rms(size_t length, float epsilon, const float* x, const float* scale, float* y) {
  const Row row{length};
  const double squares = sum_along(row, [&](Chunk chunk) { return chunk.load(x) * chunk.load(x); })[0];
  const F32x4 factor = splat(static_cast<float>(1 / std::sqrt(squares / length + epsilon)));
  row.visit(0, row.chunks(),
            [&](Chunk chunk) { chunk.store(y, chunk.load(x) * factor * chunk.load(scale)); });
}

}  // namespace firecrest
