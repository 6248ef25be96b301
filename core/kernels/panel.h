#pragma once

#include "core/kernels/counts.h"
#include "core/kernels/epilogue.h"
#include "core/kernels/matrix_product.h"
#include "core/kernels/simd.h"

// The inner loops of all float32 products. The right-hand matrix comes in panels: strips of eight columns,
// each stored row after row, and filled up with zeros.

namespace firecrest {

/// One number for each column of a panel.
struct PanelRow {
  simd::F32x4 low;
  simd::F32x4 high;
};

/// The lanes from `width` on are zero.
inline PanelRow load_row(const float* from, size_t width = panel_columns) {
  using simd::lanes;
  if (width == panel_columns) return {simd::load(from), simd::load(from + lanes)};
  return {simd::load_first(from, width),
          width > lanes ? simd::load_first(from + lanes, width - lanes) : simd::F32x4{}};
}

inline void store_row(float* into, size_t width, PanelRow row) {
  using simd::lanes;
  if (width == panel_columns) {
    simd::store(into, row.low);
    simd::store(into + lanes, row.high);
    return;
  }
  simd::store_first(into, width, row.low);
  if (width > lanes) simd::store_first(into + lanes, width - lanes, row.high);
}

/// Makes a panel of the first `width` columns of a matrix.
void fill_panel(const float* from, MatrixLayout layout, size_t depth, size_t width, float* into);

/// So many rows of a panel stay in the first-level cache and fit a worker's stack.
inline constexpr size_t panel_depth = 256;

/// The most rows whose sums stay in registers.
inline constexpr size_t max_tile_rows = 6;

/// How many of the rows that are left the next tile should take.
size_t next_tile_rows(size_t left);

struct Panels {
  const float* data = nullptr;
  size_t columns = panel_columns;
  /// The depth is made of runs, such as the taps of a convolution.
  size_t run_length = 0;
  size_t runs = 1;
  /// In floats, from one panel to the next and from one run to the next.
  size_t stride = 0;
  size_t run_stride = 0;
  /// Weights that are likely to be needed next, and to come from memory. The first tiles each read a share.
  const float* upcoming = nullptr;
  size_t upcoming_size = 0;
};

/// Where a product goes, as `clamp(product + bias + residual)`.
struct ProductOutput {
  float* result = nullptr;
  size_t stride = 0;
  /// Either may be null. The bias is read in whole panels. The residual lies as the result does, and may be
  /// it.
  const float* bias = nullptr;
  const float* residual = nullptr;
  Clamp clamp;

  ProductOutput at(size_t row, size_t column) const {
    const size_t offset = row * stride + column;
    return {result + offset, stride, bias ? bias + column : nullptr, residual ? residual + offset : nullptr,
            clamp};
  }

  /// Finishes and stores sums that have their bias already.
  [[gnu::always_inline]] void write(size_t offset, size_t width, PanelRow sums) const {
    if (residual) {
      const PanelRow added = load_row(residual + offset, width);
      sums = {sums.low + added.low, sums.high + added.high};
    }
    store_row(result + offset, width, {clamp(sums.low), clamp(sums.high)});
  }
};

/// `starts` has `max_tile_rows` pointers for each run, of which the first `rows` tell where a row's run lies.
/// `tile` counts those that have used these panels before.
void multiply_tile(const float* const* starts, size_t rows, const Panels& panels, const ProductOutput& output,
                   size_t tile = 0);

/// The same for any number of rows that lie `stride` apart, and panels of one run. A single row reads several
/// panels at once, since one stream reaches only two thirds of the memory's bandwidth.
void multiply_rows(const float* a, size_t stride, size_t rows, const Panels& panels,
                   const ProductOutput& output);

}  // namespace firecrest
