#include "core/kernels/matrix_product.h"

#include <algorithm>

#include "core/kernels/simd.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

/// Four rows of eight sums and their operands fill the 16 vector registers of x86-64.
constexpr size_t tile_rows = 4;
/// A copy of this much of a panel stays in the first-level cache and fits a worker's stack.
constexpr size_t depth_block = 256;

struct PanelRow {
  F32x4 low;
  F32x4 high;
};

PanelRow load_row(const float* from, size_t width) {
  if (width == panel_columns) return {simd::load(from), simd::load(from + lanes)};
  return {simd::load_first(from, width),
          width > lanes ? simd::load_first(from + lanes, width - lanes) : F32x4{}};
}

void store_row(float* into, size_t width, PanelRow row) {
  if (width == panel_columns) {
    simd::store(into, row.low);
    simd::store(into + lanes, row.high);
    return;
  }
  simd::store_first(into, width, row.low);
  if (width > lanes) simd::store_first(into + lanes, width - lanes, row.high);
}

/// A piece of the right-hand matrix, made contiguous and padded with zeros to the full width.
struct Panel {
  PanelRow rows[depth_block];
  size_t depth;
  size_t width;

  void fill(const float* b, MatrixLayout layout) {
    for (size_t k = 0; k < depth; ++k) {
      const float* row = b + layout.offset(k, 0);
      if (layout.column_stride == 1) {
        rows[k] = load_row(row, width);
        continue;
      }
      float gathered[panel_columns] = {};
      for (size_t column = 0; column < width; ++column) gathered[column] = row[column * layout.column_stride];
      rows[k] = load_row(gathered, panel_columns);
    }
  }
};

template <size_t Rows>
void multiply_tile(const float* a, MatrixLayout layout, const Panel& panel, bool accumulates, float* result,
                   size_t result_stride) {
  PanelRow sums[Rows] = {};
  for (size_t k = 0; k < panel.depth; ++k, a += layout.column_stride) {
    const PanelRow b = panel.rows[k];
    for (size_t row = 0; row < Rows; ++row) {
      const F32x4 factor = simd::splat(a[row * layout.row_stride]);
      sums[row] = {simd::multiply_add(factor, b.low, sums[row].low),
                   simd::multiply_add(factor, b.high, sums[row].high)};
    }
  }
#pragma GCC unroll 4
  for (size_t row = 0; row < Rows; ++row, result += result_stride) {
    const PanelRow earlier = accumulates ? load_row(result, panel.width) : PanelRow{};
    store_row(result, panel.width, {earlier.low + sums[row].low, earlier.high + sums[row].high});
  }
}

}  // namespace

void multiply_panel(const MatrixProduct& product, const float* a, const float* b, float* result,
                    size_t first_column, size_t row_begin, size_t row_end) {
  Panel panel;
  panel.width = std::min(panel_columns, product.columns - first_column);
  // One round even at depth 0, which writes zeros.
  for (size_t k = 0; k == 0 || k < product.depth; k += depth_block) {
    panel.depth = std::min(depth_block, product.depth - k);
    panel.fill(b + product.b.offset(k, first_column), product.b);
    for (size_t row = row_begin; row < row_end;) {
      const float* a_tile = a + product.a.offset(row, k);
      float* result_tile = result + row * product.columns + first_column;
      if (row + tile_rows <= row_end) {
        multiply_tile<tile_rows>(a_tile, product.a, panel, k > 0, result_tile, product.columns);
        row += tile_rows;
      } else {
        multiply_tile<1>(a_tile, product.a, panel, k > 0, result_tile, product.columns);
        ++row;
      }
    }
  }
}

}  // namespace firecrest
