// A layer is a float32 convolution or Linear with constant weights. These rules fold into it what follows
// it, in the order scale, bias, residual, clamp.

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

using Numbers = std::vector<double>;

Numbers numbers_in(const Variable& constant) { return read_as<double>(constant.constant()->load().view()); }

Variable& float_constant(Ints shape, const Numbers& values, Builder& b) {
  return b.constant(Constant(make_tensor(DType::float32, std::move(shape), values)));
}

/// A layer that has no clamp yet, as parts that a rule changes and then builds anew.
struct Layer {
  bool is_linear;
  std::vector<Variable*> inputs;
  Attributes attributes;
  size_t rank;

  Variable*& weights() { return inputs[1]; }
  Variable*& bias() { return inputs[2]; }
  Variable*& residual() { return inputs[3]; }
  size_t channel_axis() const { return is_linear ? rank - 1 : 1; }
  size_t weight_channel_axis() const { return is_linear && !attributes.flag("transposed") ? 1 : 0; }
  int64_t channels() { return weights()->constant()->shape()[weight_channel_axis()]; }
  Numbers bias_values() { return bias() ? numbers_in(*bias()) : Numbers(channels()); }
  Variable& build(Builder& b) const { return b.add(is_linear ? "Linear" : "FusedConv", inputs, attributes); }
};

std::optional<Layer> layer_behind(const Variable& value) {
  const Operator* op = value.producer();
  if (!op || !(op->is("Conv") || op->is("FusedConv") || op->is("Linear"))) return std::nullopt;
  if (value.dtype() != DType::float32 || !value.shape()) return std::nullopt;
  Layer layer{
      op->is("Linear"), {op->inputs().begin(), op->inputs().end()}, op->attributes(), value.shape()->size()};
  layer.inputs.resize(4);
  if (!layer.weights()->constant() || (layer.bias() && !layer.bias()->constant())) return std::nullopt;
  if (!op->is("Conv") &&
      (layer.attributes.real("min") != -INFINITY || layer.attributes.real("max") != INFINITY)) {
    return std::nullopt;
  }
  return layer;
}

/// One number for each channel, where `operand` is a finite constant that varies along no other axis.
std::optional<Numbers> per_channel(const Variable& operand, size_t rank, size_t channel_axis,
                                   int64_t channels) {
  if (!operand.constant() || operand.constant()->shape().size() > rank) return std::nullopt;
  const Ints& shape = operand.constant()->shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_channel_axis = axis + rank - shape.size() == channel_axis;
    if (shape[axis] != 1 && !(is_channel_axis && shape[axis] == channels)) return std::nullopt;
  }
  Numbers values = numbers_in(operand);
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return std::nullopt;
  return values.size() == 1 ? Numbers(channels, values[0]) : values;
}

/// The layer and the per-channel constant that are the operands of an Add or Mul.
std::optional<std::pair<Layer, Numbers>> layer_and_constant(const Operator& op, std::string_view op_type) {
  for (const auto& [value, operand] : either_order(&op, op_type)) {
    std::optional<Layer> layer = layer_behind(*value);
    if (!layer || layer->residual()) continue;
    if (auto values = per_channel(*operand, layer->rank, layer->channel_axis(), layer->channels())) {
      return std::pair(std::move(*layer), std::move(*values));
    }
  }
  return std::nullopt;
}

/// Lazy, so that the weights pass through memory one layer at a time.
Constant scale_along(const Constant& weights, size_t axis, const Numbers& scales) {
  const auto fill = [weights, axis, factors = Floats(scales.begin(), scales.end())](const TensorView& into) {
    const Tensor original = weights.load();
    const std::span<const float> from = original.elements<float>();
    const auto run = static_cast<size_t>(element_count(into.shape.subspan(axis + 1)));
    auto* scaled = static_cast<float*>(into.data);
    for (size_t start = 0; start < from.size(); start += run) {
      const float factor = factors[start / run % factors.size()];
      for (size_t i = start; i < start + run; ++i) scaled[i] = from[i] * factor;
    }
  };
  return {DType::float32, weights.shape(), fill, {weights}};
}

}  // namespace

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

// With fixed statistics, BatchNormalization is x * scale + shift, which the rules below can fuse.
Replacement batch_norm_as_scale_and_shift(const Operator& op, Builder& b) {
  if (!op.is("BatchNormalization") || op.attributes().flag("training_mode")) return no_change;
  Variable& x = op.input("X");
  const auto is_constant = [](const Variable* input) { return input->constant() != nullptr; };
  if (x.dtype() != DType::float32 || !x.shape() || x.shape()->size() < 2 || !(*x.shape())[1].is_static() ||
      !std::ranges::all_of(op.inputs().subspan(1), is_constant)) {
    return no_change;
  }
  Numbers scale = numbers_in(op.input(1));
  Numbers shift = numbers_in(op.input(2));
  const Numbers mean = numbers_in(op.input(3));
  const Numbers variance = numbers_in(op.input(4));
  for (size_t channel = 0; channel < scale.size(); ++channel) {
    scale[channel] /= std::sqrt(variance[channel] + op.attributes().real("epsilon"));
    shift[channel] -= mean[channel] * scale[channel];
    if (!std::isfinite(shift[channel])) return no_change;
  }
  Ints shape(x.shape()->size() - 1, 1);
  shape[0] = std::ssize(scale);
  return b.add("Add",
               {&b.add("Mul", {&x, &float_constant(shape, scale, b)}), &float_constant(shape, shift, b)});
}

Replacement fuse_scale(const Operator& mul, Builder& b) {
  auto match = layer_and_constant(mul, "Mul");
  if (!match) return no_change;
  auto& [layer, scales] = *match;
  // Each fused scale is one more pass over the weights, and one more level of recursion, on loading them.
  constexpr int max_weight_cost = 16;
  if (layer.weights()->constant()->cost() > max_weight_cost) return no_change;
  if (layer.bias()) {
    Numbers bias = layer.bias_values();
    std::ranges::transform(bias, scales, bias.begin(), std::multiplies());
    layer.bias() = &float_constant({layer.channels()}, bias, b);
  }
  layer.weights() =
      &b.constant(scale_along(*layer.weights()->constant(), layer.weight_channel_axis(), scales));
  return layer.build(b);
}

Replacement fuse_bias(const Operator& add, Builder& b) {
  auto match = layer_and_constant(add, "Add");
  if (!match) return no_change;
  auto& [layer, shifts] = *match;
  std::ranges::transform(shifts, layer.bias_values(), shifts.begin(), std::plus());
  layer.bias() = &float_constant({layer.channels()}, shifts, b);
  return layer.build(b);
}

// Conv(x) + z, for a z of the same shape.
Replacement fuse_residual(const Operator& add, Builder& b) {
  for (const auto& [value, other] : either_order(&add, "Add")) {
    std::optional<Layer> layer = layer_behind(*value);
    if (!layer || layer->is_linear || layer->residual() || value->shape() != other->shape()) continue;
    // The driver would refuse this side, and the other may do.
    if (value->users().size() > 1) continue;
    layer->residual() = other;
    return layer->build(b);
  }
  return no_change;
}

// Relu, and Clip with constant bounds.
Replacement fuse_clamp(const Operator& op, Builder& b) {
  if (!op.is("Relu") && !op.is("Clip")) return no_change;
  std::optional<Layer> layer = layer_behind(op.input(0));
  if (!layer) return no_change;
  const auto bound = [&](size_t index, double if_absent) {
    const Variable* operand = op.optional_input(index);
    return static_cast<float>(operand ? scalar_beside(*operand, op.input(0)).value_or(NAN) : if_absent);
  };
  const float low = op.is("Relu") ? 0 : bound(1, -HUGE_VAL);
  const float high = bound(2, HUGE_VAL);
  if (!(low < high)) return no_change;
  layer->attributes.set("min", low).set("max", high);
  return layer->build(b);
}

}  // namespace firecrest::rules
