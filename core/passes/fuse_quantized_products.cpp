// Rules that make one integer product of a quantised layer, and then take in what follows it.

#include <algorithm>
#include <cmath>

#include "core/passes/dequantized.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

using namespace quantized;
using Kind = QuantizedProduct::Kind;

/// The product that gives `value` in float32, if nothing else reads that.
std::optional<QuantizedProduct> product_behind(const Variable& value) {
  const bool is_product = value.producer_if("QuantizedMatMul") || value.producer_if("QuantizedConv");
  if (!is_product || value.dtype() != DType::float32 || !is_read_once(value)) return std::nullopt;
  return QuantizedProduct(*value.producer());
}

/// As a list, an operand that gives `result` one number for each filter, and leaves its shape alone. Or null.
Variable* list_by_filter(Variable& operand, const QuantizedProduct& product, const Variable& result,
                         Builder& b) {
  const std::optional<Dims>& weights = product.inputs[w]->shape();
  if (!operand.shape() || !weights) return nullptr;
  const bool is_matmul = product.kind == Kind::matmul;
  Dims expected(is_matmul ? 1 : weights->size() - 1, 1);
  expected[0] = is_matmul ? weights->back() : weights->front();
  const size_t rank = operand.shape()->size();
  if (rank < expected.size() || rank > (result.shape() ? result.shape()->size() : 1)) return nullptr;
  expected.insert(expected.begin(), rank - expected.size(), 1);
  if (operand.shape() != expected) return nullptr;
  return rank == 1 ? &operand : &b.reshape(operand, {-1});
}

/// The largest magnitude of a sum. A depth that only a run tells is taken to be moderate.
double largest_sum(const QuantizedProduct& product) {
  const DimSpan weights = *product.inputs[w]->shape();
  const Dim depth =
      product.kind == Kind::matmul ? weights[weights.size() - 2] : firecrest::product(weights.subspan(1));
  return 255.0 * 255 * static_cast<double>(depth.estimate(typical_size));
}

/// The int32 constant that a bias is dequantised from, if it is in the units of the sums and cannot make them
/// wrap. Otherwise the bias itself.
Variable& cheapest_bias(Variable& floats, const QuantizedProduct& product) {
  const Operator* dequantize = floats.producer_if("DequantizeLinear");
  if (!dequantize || dequantize->input(0).dtype() != DType::int32 ||
      dequantize->attributes().flag("block_size"))
    return floats;
  Variable& integers = dequantize->input(0);
  const Variable& scale = dequantize->input(1);
  const Variable* zero_point = dequantize->optional_input(2);
  if (!integers.constant() || !scale.constant() || scale.dtype() != DType::float32 ||
      (zero_point && uniform_value(*zero_point) != 0.0) || !product.inputs[x_scale]->constant() ||
      !product.inputs[w_scale]->constant()) {
    return floats;
  }
  const std::vector<double> values = numbers_in(integers);
  const std::vector<double> scales = numbers_in(scale);
  const std::vector<double> weight_scales = numbers_in(*product.inputs[w_scale]);
  const double input_scale = numbers_in(*product.inputs[x_scale])[0];
  const double room = INT32_MAX - largest_sum(product);
  for (size_t i = 0; i < values.size(); ++i) {
    const double unit = input_scale * weight_scales[i % weight_scales.size()];
    const bool has_unit = std::abs(scales[i % scales.size()] - unit) <= 0x1p-22 * std::abs(unit);
    if (!has_unit || std::abs(values[i]) > room) return floats;
  }
  return integers;
}

/// Takes the dequantised weights into the product, if their scale goes by filter.
bool take_weights(const Operator& op, QuantizedProduct& product, Builder& b) {
  const Variable* floats = &op.input(1);
  bool is_transposed = op.is("Gemm") && op.attributes().flag("transB");
  if (const Operator* transpose = floats->producer_if("Transpose");
      transpose && transpose->input(0).type().has_rank(2)) {
    is_transposed ^= permutation_of(*transpose)[0] == 1;
    floats = &transpose->input(0);
  }
  const std::optional<Quantization> weights = Quantization::behind(*floats);
  if (!weights || !floats->shape() || floats->shape()->size() < 2) return false;
  const size_t rank = floats->shape()->size();
  const size_t filter_axis = product.kind == Kind::convolution || is_transposed ? 0 : rank - 1;
  // A list of unknown length may turn out to be a single scale, whose axis is never checked.
  const int64_t axis = weights->op->attributes().integer("axis");
  if (!weights->is_per_tensor() && (axis < 0 ? axis + rank : axis) != filter_axis) return false;
  product.inputs[w] = is_transposed ? &b.transpose(*weights->data, {1, 0}) : weights->data;
  product.inputs[w_scale] = weights->scale;
  product.inputs[w_zero] = weights->zero_point;
  return true;
}

}  // namespace

// Conv, Gemm or MatMul of two dequantised operands.
Replacement make_quantized_product(const Operator& op, Builder& b) {
  const bool is_gemm = op.is("Gemm");
  if (!is_gemm && !op.is("Conv") && !op.is("MatMul")) return no_change;
  const std::optional<Quantization> input = Quantization::behind(op.input(0));
  if (!input || !input->is_per_tensor()) return no_change;
  const Attributes& attributes = op.attributes();
  QuantizedProduct product =
      op.is("Conv") ? QuantizedProduct(Kind::convolution, attributes) : QuantizedProduct(Kind::matmul);
  // The integer kernels take images and rows. Floats have a tuned kernel for the rest.
  if (op.is("Conv") && !op.output().type().has_rank(3) && !op.output().type().has_rank(4)) return no_change;
  if (is_gemm && (!op.output().shape() || attributes.real("alpha") != 1 || attributes.real("beta") != 1))
    return no_change;
  if (!take_weights(op, product, b) || largest_sum(product) > INT32_MAX) return no_change;
  product.inputs[x] = is_gemm && attributes.flag("transA") ? &b.transpose(*input->data, {1, 0}) : input->data;
  product.inputs[x_scale] = input->scale;
  product.inputs[x_zero] = input->zero_point;
  if (!product.is_fusable()) return no_change;
  Variable* addend = op.optional_input(2);
  if (!addend) return product.build(b);
  if (is_gemm && addend->shape() != Dims{op.output().shape()->back()}) {
    Variable& result = product.build(b);
    return broadcasts_into(*addend, result) ? Replacement(b.add("Add", {&result, addend})) : no_change;
  }
  product.inputs[bias] = &cheapest_bias(*addend, product);
  return product.build(b);
}

// Cast(MatMulInteger or ConvInteger) * scale, as dynamic quantisation spells a layer.
Replacement fuse_integer_scale(const Operator& op, Builder& b) {
  for (const auto& [value, scale] : either_order(&op, "Mul")) {
    const Operator* cast = value->producer_if("Cast");
    if (!cast || value->dtype() != DType::float32 || !is_read_once(*value)) continue;
    const Variable& sums = cast->input(0);
    if ((!sums.producer_if("MatMulInteger") && !sums.producer_if("ConvInteger")) || !is_read_once(sums))
      continue;
    QuantizedProduct product(*sums.producer());
    const auto as_list = [&](Variable& factor) {
      if (!is_single(factor) || !broadcasts_into(factor, sums))
        return list_by_filter(factor, product, sums, b);
      return factor.shape()->size() > 1 ? &b.reshape(factor, {}) : &factor;
    };
    Variable* input_scale = &b.scalar(1, DType::float32);
    Variable* weight_scale = scale;
    for (const auto& [one, other] : either_order(scale->producer(), "Mul")) {
      if (one->constant() || !one->type().has_rank(0)) continue;
      input_scale = one;
      weight_scale = other;
    }
    product.inputs[x_scale] = input_scale;
    product.inputs[w_scale] = as_list(*weight_scale);
    if (product.inputs[w_scale] && product.is_fusable()) return product.build(b);
  }
  return no_change;
}

// A bias, a clamp or QuantizeLinear after a product.
Replacement extend_quantized_product(const Operator& op, Builder& b) {
  for (const auto& [value, addend] : either_order(&op, "Add")) {
    std::optional<QuantizedProduct> product = product_behind(*value);
    if (!product || product->inputs[bias] || product->has_clamp()) continue;
    product->inputs[bias] = list_by_filter(*addend, *product, *value, b);
    if (product->inputs[bias]) return product->build(b);
  }
  if (op.inputs().empty() || !op.inputs()[0]) return no_change;
  std::optional<QuantizedProduct> product = product_behind(op.input(0));
  if (!product) return no_change;
  if (const std::optional<Clamped> clamp = match_clamp(&op); clamp && !product->has_clamp()) {
    product->attributes.set("min", clamp->low).set("max", clamp->high);
    return product->build(b);
  }
  const std::optional<Quantization> result = Quantization::of(&op, "QuantizeLinear");
  if (!result || !result->is_fixed()) return no_change;
  product->inputs[y_scale] = result->scale;
  product->inputs[y_zero] = &result->zero_point_or_zero(b);
  return product->is_fusable() ? Replacement(product->build(b)) : no_change;
}

}  // namespace firecrest::rules
