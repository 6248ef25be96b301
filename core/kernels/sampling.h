#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/kernels/simd.h"

// Reading an image between its pixels, as GridSample, RoiAlign and DeformConv do.

namespace firecrest {

enum class SampleMode : uint8_t { nearest, linear, cubic };
enum class SamplePadding : uint8_t { zeros, border, reflect_at_edges, reflect_at_centers };

/// The pixels that one coordinate reads along its axis. Those on zero padding are left out.
struct AxisTaps {
  size_t size;
  size_t count;
  std::array<uint32_t, 4> pixels;
  std::array<double, 4> weights;
};

/// `coordinate` is in pixels, 0 being the centre of the first. NaN gives a weight of NaN.
AxisTaps taps_around(double coordinate, size_t size, SampleMode mode, SamplePadding padding);

/// The weighted sum over all combinations of one tap for each axis. It is the plain form, for reference
/// kernels.
double interpolate(const double* image, std::span<const AxisTaps> axes, size_t row = 0);

/// Sums for a run of channels, which share the work of finding the taps.
class ChannelSums {
 public:
  static constexpr size_t max_channels = 32;

  static size_t runs_in(size_t channels) { return (channels + max_channels - 1) / max_channels; }

  /// For the first `max_channels` of these planes, or all if there are fewer.
  ChannelSums(const float* planes, size_t plane_size, size_t channels);

  void fill(float value);
  void add(std::span<const AxisTaps> axes, double weight = 1, size_t row = 0);
  /// Keeps the largest of the terms that `add` would sum, for two axes.
  void keep_largest(const AxisTaps& rows, const AxisTaps& columns);
  void store(float scale, float* into, size_t stride) const;

 private:
  simd::F32x4 gather(size_t vector, size_t pixel) const;

  size_t channels_;
  size_t vectors_;
  /// The last is repeated to fill its vector.
  std::array<const float*, max_channels> planes_;
  std::array<simd::F32x4, max_channels / simd::lanes> sums_;
};

}  // namespace firecrest
