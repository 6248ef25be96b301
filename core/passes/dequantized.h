#pragma once

#include <optional>

#include "core/ops/integer_products.h"

namespace firecrest {

/// The operands of a QuantizeLinear or DequantizeLinear between float32 and 8 bits, without blocks.
struct Quantization {
  /// Nothing unless `op`, which may be null, is such an operator of this type.
  static std::optional<Quantization> of(const Operator* op, std::string_view op_type);
  /// The DequantizeLinear that gives `value`.
  static std::optional<Quantization> behind(const Variable& value) {
    return of(value.producer(), "DequantizeLinear");
  }

  bool is_per_tensor() const { return is_single(*scale); }
  /// Whether it is per tensor, by constants, and keeps the order of numbers.
  bool is_fixed() const;
  /// The zero point, also where it is left out.
  Variable& zero_point_or_zero(Builder& b) const;
  /// The same operator on other data.
  Variable& apply_to(Variable& other, Builder& b) const;

  const Operator* op;
  Variable* data;
  Variable* scale;
  Variable* zero_point;
};

/// Whether the operator dequantises a constant that `fuse-quantized` may yet keep in 8 bits, so that it must
/// not be folded before that pass.
bool awaits_quantized_fusion(const Operator& op);

}  // namespace firecrest
