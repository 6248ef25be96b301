#pragma once

#include "core/kernels/matrix_product.h"
#include "core/kernels/simd.h"

// The inner loop of our own products. Each kind of right-hand side fills panels in its own way.

namespace firecrest {

/// One number for each column of a panel.
struct PanelRow {
  simd::F32x4 low;
  simd::F32x4 high;
};

/// The lanes from `width` on are zero.
inline PanelRow load_row(const float* from, size_t width) {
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

/// A piece of the right-hand matrix, made contiguous: `depth` rows, each padded to the full width.
struct Panel {
  const float* rows;
  size_t depth;
  size_t width = panel_columns;
};

/// So many rows of a panel stay in the first-level cache and fit a worker's stack.
inline constexpr size_t panel_depth = 256;

/// Multiplies `count` rows of `a` by the panel, and writes that to `result` or adds it.
void multiply_by_panel(const float* a, MatrixLayout layout, size_t count, Panel panel, bool accumulates,
                       float* result, size_t result_stride);

}  // namespace firecrest
