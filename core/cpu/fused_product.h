#pragma once

#include "core/cpu/thread_pool.h"
#include "core/graph/graph.h"
#include "core/kernels/epilogue.h"

// What the steps of convolutions and Linear share. All take X, W and an optional B, and end in a clamp.

namespace firecrest {

inline constexpr size_t weights_input = 1;
inline constexpr size_t bias_input = 2;
inline constexpr size_t residual_input = 3;

/// Null for an operand that is left out.
inline float* floats_of(const TensorView& tensor) {
  return tensor.present() ? static_cast<float*>(tensor.data) : nullptr;
}

inline bool has_constant_parameters(const Operator& op) {
  const Variable* bias = op.optional_input(bias_input);
  return op.input(weights_input).constant() && (!bias || bias->constant());
}

/// A tensor without a dtype where there is no bias.
inline Tensor load_bias(const Operator& op) {
  const Variable* bias = op.optional_input(bias_input);
  return bias ? bias->constant()->load() : Tensor();
}

inline Clamp clamp_of(const Operator& op) {
  return {op.attributes().real("min"), op.attributes().real("max")};
}

/// XNNPACK could clamp as it stores, but its bounds turn NaN into a number, which would hide a fault.
inline void finish_product(const ThreadPool& pool, const TensorView& result, const float* residual,
                           Clamp clamp) {
  if (!residual && clamp.is_identity()) return;
  const std::span<float> y = result.elements<float>();
  pool.parallel_for(y.size(), 1, [&](size_t begin, size_t end) {
    add_and_clamp(y.subspan(begin, end - begin), residual ? residual + begin : nullptr, clamp);
  });
}

}  // namespace firecrest
