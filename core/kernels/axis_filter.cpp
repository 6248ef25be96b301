#include "core/kernels/axis_filter.h"

#include "core/kernels/simd.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;
using simd::splat;

/// `load(source)` gives four values at that position along the axis.
template <typename Load>
[[gnu::always_inline]] inline F32x4 weigh(std::span<const FilterTap> taps, float outside, const Load& load) {
  if (taps.empty()) return splat(outside);
  F32x4 sum = load(taps[0].source) * static_cast<float>(taps[0].weight);
  for (const FilterTap& tap : taps.subspan(1))
    sum = simd::multiply_add(load(tap.source), splat(static_cast<float>(tap.weight)), sum);
  return sum;
}

void filter_row(std::span<const FilterTap> taps, float outside, const float* x, size_t width, float* y) {
  size_t i = 0;
  if (taps.size() == 2) {
    const float* first = x + taps[0].source * width;
    const float* second = x + taps[1].source * width;
    const F32x4 first_weight = splat(static_cast<float>(taps[0].weight));
    const F32x4 second_weight = splat(static_cast<float>(taps[1].weight));
    for (; i + lanes <= width; i += lanes) {
      simd::store(y + i, simd::multiply_add(simd::load(second + i), second_weight,
                                            simd::load(first + i) * first_weight));
    }
  }
  for (; i + lanes <= width; i += lanes)
    simd::store(y + i,
                weigh(taps, outside, [&](size_t source) { return simd::load(x + source * width + i); }));
  if (i == width) return;
  const auto load_rest = [&](size_t source) { return simd::load_first(x + source * width + i, width - i); };
  simd::store_first(y + i, width - i, weigh(taps, outside, load_rest));
}

}  // namespace

void filter_rows(const AxisFilter& filter, AxisSplit split, float outside, const float* x, float* y,
                 size_t begin, size_t end) {
  size_t position = begin % filter.size();
  x += begin / filter.size() * split.length * split.inner;
  for (size_t row = begin; row < end; ++row) {
    filter_row(filter.taps(position), outside, x, split.inner, y + row * split.inner);
    if (++position == filter.size()) {
      position = 0;
      x += split.length * split.inner;
    }
  }
}

void filter_lines(const AxisFilter& filter, size_t length, float outside, const float* x, float* y,
                  size_t begin, size_t end) {
  const size_t size = filter.size();
  for (size_t line = begin; line < end; line += lanes) {
    // A line to a lane, where spare lanes repeat the last line.
    const float* from[lanes];
    float* into[lanes];
    for (size_t lane = 0; lane < lanes; ++lane) {
      from[lane] = x + std::min(line + lane, end - 1) * length;
      into[lane] = y + std::min(line + lane, end - 1) * size;
    }
    for (size_t position = 0; position < size; ++position) {
      const F32x4 sums = weigh(filter.taps(position), outside, [&](size_t at) {
        return F32x4{from[0][at], from[1][at], from[2][at], from[3][at]};
      });
      for (size_t lane = 0; lane < lanes; ++lane) into[lane][position] = sums[lane];
    }
  }
}

}  // namespace firecrest
