#include "core/kernels/matrix_product.h"

#include <algorithm>

#include "core/kernels/panel.h"

namespace firecrest {
namespace {

/// For a left-hand side that is stored transposed.
void multiply_columns(const float* a, MatrixLayout layout, size_t count, const Panels& panel,
                      const ProductOutput& output) {
  float rows[max_tile_rows * panel_depth];
  for (size_t first = 0, size = 0; first < count; first += size) {
    size = next_tile_rows(count - first);
    for (size_t row = 0; row < size; ++row) {
#pragma GCC unroll 1
      for (size_t k = 0; k < panel.run_length; ++k)
        rows[row * panel_depth + k] = a[layout.offset(first + row, k)];
    }
    multiply_rows(rows, panel_depth, size, panel, output.at(first, 0));
  }
}

}  // namespace

void multiply_panel(const MatrixProduct& product, const float* a, const float* b, float* result,
                    size_t first_column, size_t row_begin, size_t row_end) {
  alignas(PanelRow) float rows[panel_depth * panel_columns];
  Panels panel{rows, std::min(panel_columns, product.columns - first_column)};
  ProductOutput output = ProductOutput{result, product.columns}.at(row_begin, first_column);
  // One round even at depth 0, which writes zeros.
  for (size_t k = 0; k == 0 || k < product.depth; k += panel_depth, output.residual = output.result) {
    panel.run_length = std::min(panel_depth, product.depth - k);
    fill_panel(b + product.b.offset(k, first_column), product.b, panel.run_length, panel.columns, rows);
    const float* first = a + product.a.offset(row_begin, k);
    if (product.a.column_stride == 1) {
      multiply_rows(first, product.a.row_stride, row_end - row_begin, panel, output);
    } else {
      multiply_columns(first, product.a, row_end - row_begin, panel, output);
    }
  }
}

}  // namespace firecrest
