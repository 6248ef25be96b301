#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/block_weights.h"

namespace firecrest {

inline constexpr std::string_view matmul_n_bits = "com.microsoft.MatMulNBits";
inline constexpr std::string_view gather_block_quantized = "com.microsoft.GatherBlockQuantized";

/// The weights of MatMulNBits, a row for each column of the result. Floats must be float32.
BlockedRows blocked_columns(const Attributes& attributes, const TensorView& weights, const TensorView& scales,
                            const TensorView& zero_points);

/// The data of GatherBlockQuantized, as if it were quantised along its last axis and the scales were float32.
BlockedRows blocked_table(const KernelCall& call);

}  // namespace firecrest
