#pragma once

#include "core/graph/inference.h"
#include "core/ops/builder.h"

namespace firecrest {

inline constexpr DTypeSet byte_dtypes = DType::int8 | DType::uint8;

/// The inputs of QuantizedMatMul and QuantizedConv. MatMulInteger and ConvInteger have the first four.
namespace quantized {
enum Input : uint8_t { x, w, x_zero, w_zero, x_scale, w_scale, bias, y_scale, y_zero, input_count };
}  // namespace quantized

/// Whether it has one element in every run.
bool is_single(const Variable& value);

/// Refuses the model where it is unknown.
size_t required_rank(const Variable& value);

/// A product of 8-bit operands with all that follows it, as parts that are gathered and then built.
struct QuantizedProduct {
  enum class Kind : uint8_t { matmul, convolution };

  explicit QuantizedProduct(Kind kind, Attributes attributes = {})
      : kind(kind), attributes(std::move(attributes)) {}
  /// For an operator that has these inputs in this order.
  explicit QuantizedProduct(const Operator& op);

  bool has_clamp() const;
  /// False where scales or zero points go by row or by matrix, or a bias does not go by column.
  bool is_fusable() const;
  /// The fused operator if it `is_fusable`, and otherwise `spell`.
  Variable& build(Builder& b) const;
  /// In MatMulInteger or ConvInteger, and elementwise operators.
  Variable& spell(Builder& b) const;

  Kind kind;
  Attributes attributes;
  /// Null for those that are left out.
  std::vector<Variable*> inputs = std::vector<Variable*>(quantized::input_count);
};

/// For `infer`: the numbers of an operand's input, and then of its scale and zero point.
using QuantizedOperand = std::initializer_list<size_t>;

/// Rejects those of the inputs that can never have one element.
void require_single(const Inference& in, std::initializer_list<size_t> inputs);
/// The same, but they may also list a value for each of `count`.
void require_single_or_list(const Inference& in, std::initializer_list<size_t> inputs, Dim count);

/// Sets the shape of a matrix product, and checks the scales and zero points.
void infer_quantized_matmul(Inference& in, QuantizedOperand a, QuantizedOperand b);
/// The same for a convolution. `bias` is an input's number too.
void infer_quantized_convolution(Inference& in, QuantizedOperand x, QuantizedOperand w, size_t bias,
                                 AxisOrder order);

}  // namespace firecrest
