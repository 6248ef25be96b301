#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/kernels/epilogue.h"
#include "core/kernels/image_window.h"
#include "core/kernels/quantization.h"
#include "core/kernels/simd_bytes.h"

// Convolutions of channels-last 8-bit images, with exact 32-bit sums. A matrix product is one with a 1x1
// kernel. The image is first padded. For `DotFilters` it stays in bytes; otherwise it is centred on its zero
// point and widened to 16 bits. The weights stay in 8 bits.

namespace firecrest {

class DotFilters;

/// Of one pixel and one panel.
struct PanelSums {
  simd::U32x4 low;
  simd::U32x4 high;
};

/// The weights' shape, and their order once packed: in panels of eight filters, two weights of each in turn.
struct Filters {
  static constexpr size_t panel_width = 8;

  size_t groups = 1;
  /// In each group, as are the channels.
  size_t count = 0;
  size_t channels = 0;
  size_t taps = 1;
  /// Taps whose channels follow each other in the image make one run, which is padded to whole pairs.
  size_t taps_per_run = 1;
  /// Each filter reads the channel of its own number. Then there is one group, one channel and one run.
  bool is_depthwise = false;
  /// Before packing, when neighbouring taps are neighbours.
  size_t filter_stride = 0;
  size_t channel_stride = 0;

  size_t pairs_per_run() const { return (taps_per_run * channels + 1) / 2; }
  size_t panels_per_group() const { return (count + panel_width - 1) / panel_width; }
  size_t panels() const { return groups * panels_per_group(); }
  /// The zero points come first, laid out like a pair of weights.
  size_t panel_pairs() const { return 1 + taps / taps_per_run * pairs_per_run(); }
  size_t panel_bytes() const { return panel_pairs() * 2 * panel_width; }
};

/// Packs one panel. The zero points go by filter, and `first_filter` is the number of the first in `weights`.
void pack_panel(const Filters& filters, const uint8_t* weights, const ZeroPoints& zero_points,
                size_t first_filter, size_t panel, int8_t* packed);

/// Writes the rows from `begin` up to `end` of the padded images. The zero points go by row. It reads up to
/// seven bytes past the end of `x`.
void centre_rows(const ImageWindow& window, const uint8_t* x, const ZeroPoints& zero_points, int16_t* centred,
                 size_t begin, size_t end);

/// The same in bytes, which are made unsigned and then have the bits of `flip` flipped. There is one zero
/// point.
void pad_byte_rows(const ImageWindow& window, const uint8_t* x, const ZeroPoints& zero_point, int flip,
                   uint8_t* padded, size_t begin, size_t end);

/// What becomes of the sums: `(sum + offset) * scale + shift`, clamped. The lists go by filter, and are read
/// up to seven items past their ends.
struct SumsOutput {
  enum class Kind : uint8_t { sums, floats, bytes };

  Kind kind = Kind::sums;
  const int32_t* offsets = nullptr;
  const float* scales = nullptr;
  const float* shifts = nullptr;
  Clamp clamp;
  /// For bytes.
  ZeroPoints zero_point;
};

/// Writes `from * factor / divisor`, where a single number stands for all.
void scale_list(std::span<float> into, std::span<const float> from, float factor, float divisor);

struct IntegerProduct {
  /// Enough pixels to repay loading a panel, and few enough to stay in the cache from one panel to the next.
  static constexpr size_t band_pixels = 128;

  ImageWindow window;
  Filters filters;
  /// Of the result, across the batch.
  size_t pixels = 0;
  /// Where each run starts, from the window's corner in the padded image. If depthwise, each tap, and one
  /// more.
  std::span<const size_t> run_starts;
  SumsOutput output;
  /// Where it is set, it takes the place of the packed weights.
  const DotFilters* dot_filters = nullptr;

  /// A tile is a band of pixels by a panel.
  size_t tiles() const { return (pixels + band_pixels - 1) / band_pixels * filters.panels(); }
};

/// Writes the tiles from `begin` up to `end`. It reads up to seven elements past the end of the padded
/// `image`.
void multiply_tiles(const IntegerProduct& product, const void* image, const int8_t* packed, void* result,
                    size_t begin, size_t end);

}  // namespace firecrest
