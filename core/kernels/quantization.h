#pragma once

#include <cstddef>
#include <cstdint>

#include "core/kernels/axis_split.h"

// Between float32 and int8 or uint8. The kernels convert the elements from `begin` up to `end`.

namespace firecrest {

/// A scale and a zero point for each position along the middle axis.
struct ByteQuantization {
  AxisSplit split;
  bool is_signed = false;
  const float* scales = nullptr;
  /// Null for zeros.
  const uint8_t* zero_points = nullptr;
};

/// NaN becomes the lowest value.
void quantize_bytes(const ByteQuantization& form, const float* x, uint8_t* y, size_t begin, size_t end);

void dequantize_bytes(const ByteQuantization& form, const uint8_t* x, float* y, size_t begin, size_t end);

}  // namespace firecrest
