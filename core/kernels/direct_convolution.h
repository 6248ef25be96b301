#pragma once

#include "core/kernels/image_window.h"
#include "core/kernels/packed_filters.h"

namespace firecrest {

/// A convolution of channels-last images, as a product whose rows are read where they lie in the image.
/// Pixels are those of the result, counted across the batch.
class DirectConvolution {
 public:
  DirectConvolution(const PackedFilters& filters, const ImageWindow& window);

  /// For one call at a time.
  size_t scratch_bytes() const;

  /// Writes some pixels of up to `columns` filters of a group. `output` is that of the whole convolution.
  void run(const float* x, size_t first_pixel, size_t pixels, size_t group, size_t first_filter,
           size_t columns, const ProductOutput& output, std::byte* scratch) const;

 private:
  struct Position {
    const float* image;
    int64_t row;
    int64_t column;
  };

  size_t runs() const { return filters_.shape().taps / taps_per_run_; }
  size_t run_length() const { return taps_per_run_ * filters_.shape().channels; }
  /// For each run, its distance from the corner of a window that lies within the image.
  void find_offsets(size_t* offsets) const;
  /// Finds the runs of any other window. One that hangs over the image's side is put together in `spare`.
  void locate(Position at, const float* zeros, float* spare, const float** starts) const;

  const PackedFilters& filters_;
  ImageWindow window_;
  /// No pixel reads any but the one of its own number.
  bool is_pointwise_;
  /// With few channels, the taps of a row of the kernel make one run where they are neighbours in the image.
  size_t taps_per_run_;
};

}  // namespace firecrest
