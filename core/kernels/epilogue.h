#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "core/kernels/simd.h"

// What fused operators do to a product once it is computed.

namespace firecrest {

/// Clip's bounds. NaN stays NaN, and where `low` exceeds `high`, every number becomes `high`.
struct Clamp {
  float low = -INFINITY;
  float high = INFINITY;

  bool is_identity() const { return low == -INFINITY && high == INFINITY; }
  simd::F32x4 operator()(simd::F32x4 x) const {
    return simd::at_most(simd::at_least(x, simd::splat(low)), simd::splat(high));
  }
};

/// y = clamp(y + residual), where the residual may be null.
void add_and_clamp(std::span<float> y, const float* residual, Clamp clamp);

/// y = alpha * y + beta * c, where `c` may be null. A `c_stride` of 0 repeats one value.
void scale_and_add(std::span<float> y, float alpha, float beta, const float* c, size_t c_stride);

/// Writes `bias`, or zeros if it is null, to each row of `columns` values: the product at depth 0.
void fill_with_bias(std::span<float> y, const float* bias, size_t columns);

}  // namespace firecrest
