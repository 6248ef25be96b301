// Rules that make layers, and take into them the residual and the clamp that follow.

#include <algorithm>

#include "core/passes/layer.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {

// MatMul and Gemm by a constant matrix become Linear, whose weights can be packed ahead of time.
Replacement make_linear(const Operator& op, Builder& b) {
  if (!op.is("MatMul") && !op.is("Gemm")) return no_change;
  Variable& weights = op.input(1);
  if (weights.dtype() != DType::float32 || !weights.constant() || !weights.type().has_rank(2))
    return no_change;
  if (op.is("MatMul")) return b.add("Linear", {&op.input(0), &weights});

  const Attributes& gemm = op.attributes();
  if (!op.input(0).shape()) return no_change;
  Variable& rows = gemm.flag("transA") ? b.transpose(op.input(0), {1, 0}) : op.input(0);
  Variable* result = &b.add("Linear", {&rows, &weights}, {{"transposed", int64_t{gemm.flag("transB")}}});
  const auto times = [&](Variable& value, float factor) {
    return factor == 1 ? &value : &b.add("Mul", {&value, &b.scalar(factor, DType::float32)});
  };
  result = times(*result, gemm.real("alpha"));
  Variable* addend = op.optional_input("C");
  if (!addend) return *result;
  // Add would broadcast the product too, which Gemm refuses; and a beta of 0 means that C is not read.
  const bool keeps_shape =
      addend->shape() && broadcast_shapes(*result->shape(), *addend->shape()) == result->shape();
  if (!keeps_shape || gemm.real("beta") == 0) return no_change;
  return b.add("Add", {result, times(*addend, gemm.real("beta"))});
}

// layer(x) + z, for a z of the same shape.
Replacement fuse_residual(const Operator& add, Builder& b) {
  for (const auto& [value, other] : either_order(&add, "Add")) {
    std::optional<Layer> layer = Layer::behind(*value);
    if (!layer || layer->residual || layer->has_clamp()) continue;
    if (value->shape() != other->shape()) continue;
    layer->residual = other;
    return layer->build(b);
  }
  return no_change;
}

Replacement fuse_clamp(const Operator& op, Builder& b) {
  const std::optional<Clamped> clamp = match_clamp(&op);
  std::optional<Layer> layer = clamp ? Layer::behind(*clamp->value) : std::nullopt;
  if (!layer) return no_change;
  layer->low = std::max(layer->low, clamp->low);
  layer->high = std::min(layer->high, clamp->high);
  return layer->low < layer->high ? Replacement(layer->build(b)) : no_change;
}

}  // namespace firecrest::rules
