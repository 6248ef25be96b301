#pragma once

#include <vector>

#include "core/kernels/image_window.h"
#include "core/kernels/packed_filters.h"

namespace firecrest {

/// A convolution of channels-last images with one filter to a channel. Eight channels of a band of rows are
/// copied into a padded plane, so that the taps lie close together and no pixel is a border case.
class DepthwiseConvolution {
 public:
  /// The weights are packed as a matrix with a row for each tap and a column for each channel.
  DepthwiseConvolution(const PackedFilters& weights, const ImageWindow& window, size_t batch);

  /// A piece is some channels of a band.
  size_t piece_count() const;
  size_t piece_cost() const;
  size_t scratch_bytes() const { return scratch_bytes_; }

  /// It reads up to seven floats past the end of `x`.
  void run(const float* x, size_t piece, const ProductOutput& output, std::byte* scratch) const;

 private:
  size_t bands_per_image() const { return pieces(window_.rows.output, band_rows_); }
  /// The rows of the padded image that so many of the result read.
  int64_t plane_rows(int64_t result_rows) const;
  /// Leaves the padding as it is.
  void fill_plane(const float* image, int64_t first_row, size_t rows, float* plane) const;

  const PackedFilters& weights_;
  ImageWindow window_;
  size_t batch_;
  size_t plane_width_;
  size_t band_rows_;
  size_t scratch_bytes_;
  /// In floats, from a window's corner in the plane.
  std::vector<size_t> tap_offsets_;
};

}  // namespace firecrest
