#pragma once

#include "core/base/tensor.h"

// Each takes finite float32 weights.

namespace firecrest {

struct RoundedWeights {
  Tensor values;
  Tensor scales;
  double squared_error = 0;
  double squared_norm = 0;
};

/// To the integers from -127 to 127, with a scale for each position along the axis.
RoundedWeights round_to_int8(const Tensor& weights, size_t axis);

/// A matrix, to blocks of 4-bit values that are 8 more than their multiple of the block's scale, two to a
/// byte. Blocks down the columns give [columns, blocks, bytes], with the last block padded, as MatMulNBits
/// has them. Blocks along the rows must fill them, and give [rows, bytes], as GatherBlockQuantized has them.
RoundedWeights round_to_blocks(const Tensor& matrix, bool down_columns, int64_t block_size);

}  // namespace firecrest
