#pragma once

#include "core/cpu/thread_pool.h"
#include "core/graph/graph.h"
#include "core/kernels/image_window.h"
#include "core/kernels/panel.h"
#include "core/ops/window.h"

// What the steps of convolutions and Linear share. All take X, W and an optional B, and end in a clamp.

namespace firecrest {

inline constexpr size_t weights_input = 1;
inline constexpr size_t bias_input = 2;
inline constexpr size_t residual_input = 3;

/// Null for an operand that is left out.
inline float* floats_of(const TensorView& tensor) {
  return tensor.present() ? static_cast<float*>(tensor.data) : nullptr;
}

/// With a rank for every input, inference has checked the weights and the attributes.
inline bool is_packable_convolution(const Operator& op) {
  return op.is("ConvNhwc") && op.input(weights_input).constant() && op.output().shape();
}

inline Clamp clamp_of(const Operator& op) {
  return {op.attributes().real("min"), op.attributes().real("max")};
}

/// For a channels-last image.
inline ImageWindow convolution_window(const KernelCall& call) {
  const IntSpan x = call.inputs[0].shape;
  const Window axes =
      resolve_window(call.attributes, x.subspan(1, 2), call.inputs[weights_input].shape.subspan(2));
  return {axes[0], axes[1], static_cast<size_t>(x[3])};
}

/// For a result whose last axis is the product's columns.
inline ProductOutput product_output(const KernelCall& call, Clamp clamp) {
  const TensorView& y = call.outputs[0];
  return {floats_of(y), static_cast<size_t>(y.shape.back()), floats_of(call.inputs[bias_input]),
          floats_of(call.inputs[residual_input]), clamp};
}

}  // namespace firecrest
