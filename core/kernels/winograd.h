#pragma once

#include "core/kernels/image_window.h"
#include "core/kernels/packed_filters.h"

namespace firecrest {

/// A 3x3 convolution by Winograd's F(4x4, 3x3): a tile of 4x4 results takes 36 products for each channel and
/// filter, in place of 144. The weights are transformed as they are needed. Stored, they would take four
/// times the memory, and longer to fetch than to compute.
class Winograd {
 public:
  /// Whether it can compute this convolution, and in clearly less time than the direct way.
  static bool pays(const FilterShape& filters, const ImageWindow& window, size_t batch);

  Winograd(const PackedFilters& filters, const ImageWindow& window, size_t batch);

  /// Tiles are counted across the batch, and are worked on in bands of so many.
  size_t tiles() const { return tiles_; }
  size_t band_tiles() const { return band_tiles_; }
  /// The filters that `multiply` takes at once.
  size_t block_columns() const { return block_columns_; }
  /// The transformed image of one band, and the scratch of one call of `multiply`. Both are multiples of 64.
  size_t band_bytes() const;
  size_t scratch_bytes() const;

  /// Writes a tile to its place in its band. It reads up to three floats past the end of `x`.
  void transform_tile(const float* x, size_t tile, float* band) const;

  /// Writes a block of filters for the band that starts at `first_tile`. Returns false where a result is not
  /// finite: an infinity or NaN has then spread to results that do not depend on it.
  bool multiply(const float* band, size_t first_tile, size_t first_filter, const ProductOutput& output,
                std::byte* scratch) const;

 private:
  /// A tile's first pixel in the result.
  struct Corner {
    size_t image;
    size_t row;
    size_t column;
  };

  Corner corner_of(size_t tile) const;
  size_t tile_stride() const { return round_up(window_.channels, simd::lanes); }
  // In floats, between the 36 points of the image, the weights and the sums.
  size_t image_stride() const;
  size_t weights_stride() const;
  size_t sums_stride() const;
  /// Returns zeros, unless a result is not finite.
  simd::F32x4 write_tile(const float* sums, size_t tile, size_t width, const ProductOutput& output) const;

  const PackedFilters& filters_;
  ImageWindow window_;
  size_t tiles_;
  size_t band_tiles_;
  size_t block_columns_;
};

}  // namespace firecrest
