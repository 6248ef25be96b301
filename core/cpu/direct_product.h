#pragma once

#include "core/cpu/thread_pool.h"
#include "core/kernels/direct_convolution.h"

namespace firecrest {

/// Cuts a direct convolution into blocks that suit the caches and the threads.
class DirectProduct {
 public:
  DirectProduct(const PackedFilters& filters, const ImageWindow& window, size_t batch,
                const ThreadPool& pool);
  /// The product with a matrix of so many rows. It needs no scratch.
  static DirectProduct of_rows(const PackedFilters& filters, size_t rows, const ThreadPool& pool);

  size_t scratch_bytes() const { return pool_.scratch_bytes(thread_bytes_); }
  void run(const float* x, const ProductOutput& output, std::byte* scratch) const;

 private:
  const ThreadPool& pool_;
  DirectConvolution convolution_;
  FilterShape shape_;
  size_t thread_bytes_;
  size_t pixels_;
  size_t band_pixels_;
  size_t block_columns_;
};

}  // namespace firecrest
