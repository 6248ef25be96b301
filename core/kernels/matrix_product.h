#pragma once

#include <cstddef>

namespace firecrest {

/// Where a matrix keeps its elements, which is how a transposed one is read without a copy.
struct MatrixLayout {
  size_t row_stride = 0;
  size_t column_stride = 1;

  size_t offset(size_t row, size_t column) const { return row * row_stride + column * column_stride; }
};

/// A [rows, depth] matrix times a [depth, columns] one. The result is row-major.
struct MatrixProduct {
  size_t rows = 0;
  size_t depth = 0;
  size_t columns = 0;
  MatrixLayout a;
  MatrixLayout b;
};

/// The columns that `multiply_panel` computes at once.
inline constexpr size_t panel_columns = 8;

/// Writes the rows from `row_begin` up to `row_end` of the panel that starts at `first_column`.
void multiply_panel(const MatrixProduct& product, const float* a, const float* b, float* result,
                    size_t first_column, size_t row_begin, size_t row_end);

}  // namespace firecrest
