#include "core/kernels/matrix_product.h"

#include <algorithm>

#include "core/kernels/panel.h"

namespace firecrest {
namespace {

using simd::F32x4;

/// Four rows of eight sums and their operands fill the 16 vector registers of x86-64.
constexpr size_t tile_rows = 4;

template <size_t Rows>
void multiply_tile(const float* a, MatrixLayout layout, Panel panel, bool accumulates, float* result,
                   size_t result_stride) {
  PanelRow sums[Rows] = {};
  for (size_t k = 0; k < panel.depth; ++k, a += layout.column_stride) {
    const PanelRow b = load_row(panel.rows + k * panel_columns, panel_columns);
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

void fill_panel(const float* b, MatrixLayout layout, size_t depth, size_t width, float* into) {
  for (size_t k = 0; k < depth; ++k, into += panel_columns) {
    const float* row = b + layout.offset(k, 0);
    if (layout.column_stride == 1) {
      store_row(into, panel_columns, load_row(row, width));
      continue;
    }
    store_row(into, panel_columns, PanelRow{});
    for (size_t column = 0; column < width; ++column) into[column] = row[column * layout.column_stride];
  }
}

}  // namespace

void multiply_by_panel(const float* a, MatrixLayout layout, size_t count, Panel panel, bool accumulates,
                       float* result, size_t result_stride) {
  size_t row = 0;
  for (; row + tile_rows <= count; row += tile_rows) {
    multiply_tile<tile_rows>(a + layout.offset(row, 0), layout, panel, accumulates,
                             result + row * result_stride, result_stride);
  }
  for (; row < count; ++row) {
    multiply_tile<1>(a + layout.offset(row, 0), layout, panel, accumulates, result + row * result_stride,
                     result_stride);
  }
}

void multiply_panel(const MatrixProduct& product, const float* a, const float* b, float* result,
                    size_t first_column, size_t row_begin, size_t row_end) {
  alignas(PanelRow) float rows[panel_depth * panel_columns];
  const size_t width = std::min(panel_columns, product.columns - first_column);
  // One round even at depth 0, which writes zeros.
  for (size_t k = 0; k == 0 || k < product.depth; k += panel_depth) {
    const size_t depth = std::min(panel_depth, product.depth - k);
    fill_panel(b + product.b.offset(k, first_column), product.b, depth, width, rows);
    multiply_by_panel(a + product.a.offset(row_begin, k), product.a, row_end - row_begin,
                      {rows, depth, width}, k > 0, result + row_begin * product.columns + first_column,
                      product.columns);
  }
}

}  // namespace firecrest
