#pragma once

#include <optional>
#include <vector>

#include "core/ops/builder.h"

namespace firecrest {

/// A float32 convolution, transposed convolution or Linear with constant weights, as parts that a rule
/// changes and then builds anew. It computes Clip(product + bias + residual, low, high).
struct Layer {
  enum class Kind : uint8_t { convolution, transposed_convolution, linear };

  /// Nothing for any other operator, or for null.
  static std::optional<Layer> of(const Operator* op);
  /// The layer that gives `value`, if nothing else reads that.
  static std::optional<Layer> behind(const Variable& value);

  bool has_clamp() const;
  Variable& build(Builder& b) const;

  Kind kind;
  /// Of the input and the result alike.
  size_t rank;
  Variable* input;
  Variable* weights;
  Variable* bias;
  Variable* residual;
  float low;
  float high;
  Attributes attributes;
};

Variable& float_constant(Ints shape, const std::vector<double>& values, Builder& b);

}  // namespace firecrest
