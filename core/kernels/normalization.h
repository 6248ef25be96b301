#pragma once

#include <cstddef>

#include "core/kernels/axis_split.h"

// In these kernels the result may be the very storage of an operand that has its shape.

namespace firecrest {

/// The columns of one item of work for `softmax_strips`.
inline constexpr size_t softmax_strip = 4;

void softmax_strips(bool as_logarithm, AxisSplit split, const float* x, float* y, size_t begin, size_t end);

/// Rows that lie `stride` floats apart; at 0, all are the same one.
struct RowOperand {
  const float* data = nullptr;
  size_t stride = 0;

  const float* row(size_t index) const { return data + index * stride; }
};

struct RowStatistics {
  double mean;
  double inverse_deviation;
};

RowStatistics measure_row(size_t length, float epsilon, const float* x);

/// One channel of a group that has been measured.
void normalize_plane(size_t length, RowStatistics statistics, const float* x, float scale, float bias,
                     float* y);

/// LayerNormalization of one row. `bias` may be null.
RowStatistics normalize_row(size_t length, float epsilon, const float* x, const float* scale,
                            const float* bias, float* y);

/// RMSNormalization of one row.
void divide_row_by_rms(size_t length, float epsilon, const float* x, const float* scale, float* y);

}  // namespace firecrest
