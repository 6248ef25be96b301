#pragma once

#include <cstddef>
#include <span>

#include "core/kernels/window_axis.h"

namespace firecrest {

/// Where each tap of a window of any rank reads a single-channel image, for a run of the result's positions.
/// One such table serves every channel.
struct TapBand {
  static constexpr int32_t on_padding = -1;
  /// Where `ceil_mode` lets the last window hang over the padding's end.
  static constexpr int32_t past_padding = -2;

  /// Writes `offsets`.
  void locate(std::span<const WindowAxis> window) const;

  /// Copies what the taps read into [taps, size] patches, with zeros for the padding.
  void gather(const float* image, float* patches) const;
  /// Adds [taps, size] patches to the image.
  void scatter_add(const float* patches, float* image) const;
  /// NaN beats every number. `indices` may be null, and gets `first_index` plus the winner's offset.
  void take_maxima(const float* image, float* maxima, int64_t* indices, int64_t first_index) const;
  void take_means(const float* image, bool counts_padding, float* means) const;

  size_t taps;
  size_t first_position;
  size_t size;
  /// [taps, size].
  int32_t* offsets;
};

}  // namespace firecrest
