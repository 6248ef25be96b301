#include "core/kernels/sampling.h"

#include <algorithm>
#include <cmath>

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

/// Keys's cubic convolution with a = -0.75, for a distance up to 2.
double cubic_weight(double distance) {
  constexpr double a = -0.75;
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return a * (((distance - 5) * distance + 8) * distance - 4);
}

/// The pixel that stands in for one off the image.
int64_t padded(int64_t pixel, int64_t size, SamplePadding padding) {
  if (padding == SamplePadding::border || size == 1) return std::clamp<int64_t>(pixel, 0, size - 1);
  const bool repeats_edge = padding == SamplePadding::reflect_at_edges;
  const int64_t period = 2 * (repeats_edge ? size : size - 1);
  const int64_t phase = (pixel % period + period) % period;
  return phase < size ? phase : period - phase - (repeats_edge ? 1 : 0);
}

}  // namespace

AxisTaps taps_around(double coordinate, size_t size, SampleMode mode, SamplePadding padding) {
  AxisTaps taps{size};
  if (size == 0) return taps;
  if (std::isnan(coordinate)) return {size, 1, {0}, {coordinate}};
  coordinate = std::clamp(coordinate, -0x1p50, 0x1p50);
  const int64_t count = mode == SampleMode::nearest ? 1 : mode == SampleMode::linear ? 2 : 4;
  const double first =
      count == 1 ? std::nearbyint(coordinate) : std::floor(coordinate) - (count == 4 ? 1 : 0);
  const auto length = static_cast<int64_t>(size);
#pragma GCC unroll 1
  for (int64_t tap = 0; tap < count; ++tap) {
    int64_t pixel = static_cast<int64_t>(first) + tap;
    const double distance = std::abs(coordinate - static_cast<double>(pixel));
    if (pixel < 0 || pixel >= length) {
      if (padding == SamplePadding::zeros) continue;
      pixel = padded(pixel, length, padding);
    }
    taps.pixels[taps.count] = static_cast<uint32_t>(pixel);
    taps.weights[taps.count++] = count == 1 ? 1 : count == 2 ? 1 - distance : cubic_weight(distance);
  }
  return taps;
}

double interpolate(const double* image, std::span<const AxisTaps> axes, size_t row) {
  if (axes.empty()) return image[row];
  const AxisTaps& axis = axes.front();
  double sum = 0;
  for (size_t tap = 0; tap < axis.count; ++tap)
    sum += axis.weights[tap] * interpolate(image, axes.subspan(1), row * axis.size + axis.pixels[tap]);
  return sum;
}

ChannelSums::ChannelSums(const float* planes, size_t plane_size, size_t channels)
    : channels_(std::min(channels, max_channels)), vectors_((channels_ + lanes - 1) / lanes) {
  for (size_t i = 0; i < vectors_ * lanes; ++i) planes_[i] = planes + std::min(i, channels_ - 1) * plane_size;
}

F32x4 ChannelSums::gather(size_t vector, size_t pixel) const {
  const float* const* planes = &planes_[vector * lanes];
  return F32x4{planes[0][pixel], planes[1][pixel], planes[2][pixel], planes[3][pixel]};
}

void ChannelSums::fill(float value) { sums_.fill(simd::splat(value)); }

void ChannelSums::add(std::span<const AxisTaps> axes, double weight, size_t row) {
  const AxisTaps& axis = axes.front();
  for (size_t tap = 0; tap < axis.count; ++tap) {
    const size_t pixel = row * axis.size + axis.pixels[tap];
    if (axes.size() > 1) {
      add(axes.subspan(1), weight * axis.weights[tap], pixel);
      continue;
    }
    const F32x4 factor = simd::splat(static_cast<float>(weight * axis.weights[tap]));
    for (size_t v = 0; v < vectors_; ++v) sums_[v] = simd::multiply_add(factor, gather(v, pixel), sums_[v]);
  }
}

void ChannelSums::keep_largest(const AxisTaps& rows, const AxisTaps& columns) {
  if (rows.count == 0 || columns.count == 0) {
    for (size_t v = 0; v < vectors_; ++v) sums_[v] = simd::at_least(sums_[v], F32x4{});
  }
  for (size_t y = 0; y < rows.count; ++y) {
    for (size_t x = 0; x < columns.count; ++x) {
      const F32x4 factor = simd::splat(static_cast<float>(rows.weights[y] * columns.weights[x]));
      for (size_t v = 0; v < vectors_; ++v) {
        const F32x4 term = factor * gather(v, rows.pixels[y] * columns.size + columns.pixels[x]);
        sums_[v] = simd::select(term != term, term,
                                simd::at_least(sums_[v], term));  // NOLINT(misc-redundant-expression)
      }
    }
  }
}

void ChannelSums::store(float scale, float* into, size_t stride) const {
  for (size_t i = 0; i < channels_; ++i) into[i * stride] = scale * sums_[i / lanes][i % lanes];
}

}  // namespace firecrest
