#include "core/passes/dequantized.h"

#include <algorithm>
#include <cmath>

#include "core/passes/patterns.h"

namespace firecrest {
namespace {

bool is_product(const Operator& op) { return op.is("Conv") || op.is("Gemm") || op.is("MatMul"); }

}  // namespace

std::optional<Quantization> Quantization::of(const Operator* op, std::string_view op_type) {
  if (!op || !op->is(op_type) || !op->input(1).shape()) return std::nullopt;
  const bool quantizes = op->is("QuantizeLinear");
  const Variable& floats = quantizes ? op->input(0) : op->output();
  const Variable& bytes = quantizes ? op->output() : op->input(0);
  const Variable* zero_point = op->optional_input(2);
  if (floats.dtype() != DType::float32 || op->input(1).dtype() != DType::float32 ||
      !byte_dtypes.contains(bytes.dtype()) || op->attributes().flag("block_size") ||
      (quantizes && op->attributes().flag("precision")) || (zero_point && !zero_point->shape())) {
    return std::nullopt;
  }
  return Quantization{op, &op->input(0), &op->input(1), op->optional_input(2)};
}

bool Quantization::is_fixed() const {
  if (!is_per_tensor() || !scale->constant() || (zero_point && !zero_point->constant())) return false;
  const double step = numbers_in(*scale)[0];
  return step > 0 && step < INFINITY;
}

Variable& Quantization::zero_point_or_zero(Builder& b) const {
  return zero_point ? *zero_point : b.scalar(0, op->output().dtype());
}

Variable& Quantization::apply_to(Variable& other, Builder& b) const {
  return b.add(op->type(), {&other, scale, zero_point}, op->attributes());
}

bool awaits_quantized_fusion(const Operator& op) {
  if (!op.is("DequantizeLinear") || !op.input(0).constant()) return false;
  const auto feeds_product = [](Use use) { return is_product(*use.op); };
  return std::ranges::any_of(op.output().users(), [&](Use use) {
    if (use.op->is("Transpose")) return std::ranges::any_of(use.op->output().users(), feeds_product);
    return feeds_product(use) || use.op->is("Gather");
  });
}

}  // namespace firecrest
