#include "core/ops/integer_products.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/kernels/epilogue.h"
#include "core/ops/convolutions.h"
#include "core/ops/families.h"
#include "core/ops/fused_clamp.h"
#include "core/ops/matmuls.h"
#include "core/ops/operand_checks.h"
#include "core/ops/registry.h"

namespace firecrest {
namespace {

bool may_be_single(DimSpan shape) {
  return std::ranges::none_of(shape, [](Dim size) { return never_equal(size, 1); });
}

bool is_scalar_or_list(const Variable* value) {
  return !value || value->type().has_rank(0) || value->type().has_rank(1);
}

/// Scales and zero points may vary along every axis of a matrix but the one that is summed over.
void check_matrix_parameters(const Inference& in, QuantizedOperand operand, bool is_left) {
  Dims varying = in.shape(*operand.begin());
  for (const size_t input : std::span(operand).subspan(1)) {
    if (!in.has(input) || may_be_single(in.shape(input))) continue;
    if (varying.size() == 1) require_single(in, {input});
    varying[varying.size() - (is_left ? 1 : 2)] = 1;
    const Dims list = {varying[varying.size() - (is_left ? 2 : 1)]};
    require_shape(in.def().inputs[input].name, in.shape(input), in.shape(input).size() == 1 ? list : varying);
  }
}

void infer_product(Inference& in) {
  using namespace quantized;
  const std::string_view name = in.def().name;
  if (name.find("Conv") != std::string_view::npos) {
    if (in.has(x_scale) != in.has(w_scale) || (!in.has(x_scale) && (in.has(bias) || in.has(y_scale))))
      reject({"A scale is missing."});
    infer_quantized_convolution(
        in, {x, x_zero, x_scale}, {w, w_zero, w_scale}, bias,
        name.ends_with("Nhwc") ? AxisOrder::channels_last : AxisOrder::channels_first);
  } else {
    infer_quantized_matmul(in, {x, x_zero}, {w, w_zero});
    require_single(in, {x_scale});
    require_single_or_list(in, {w_scale}, in.shape(w).back());
    if (in.has(bias)) require_shape("B", in.shape(bias), {in.shape(w).back()});
  }
  require_single(in, {y_scale, y_zero});
}

DType product_dtype(const Operator& op, size_t /*output*/) {
  using namespace quantized;
  if (!op.optional_input(y_scale)) return op.optional_input(x_scale) ? DType::float32 : DType::int32;
  return op.optional_input(y_zero) ? op.input(y_zero).dtype() : DType::uint8;
}

/// An operand less its zero points, of which each `stretch` elements have one, or one for each of `columns`.
Tensor centred(const KernelCall& call, size_t input, size_t stretch, size_t columns = 1) {
  const TensorView& operand = call.inputs[input];
  auto values = read_as<double>(operand);
  if (const TensorView& zero_point = call.inputs[input + quantized::x_zero]; zero_point.present()) {
    const auto zeros = read_as<double>(zero_point);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] -= zeros[(i / stretch * columns + i % columns) % zeros.size()];
  }
  return make_tensor(DType::float64, {operand.shape.begin(), operand.shape.end()}, values);
}

/// Doubles hold every such sum exactly.
void multiply_centred(const KernelCall& call, std::string_view op_type, const Tensor& x, const Tensor& w) {
  const TensorView& y = call.outputs[0];
  std::vector<double> sums(y.count());
  const TensorView inputs[] = {x.view(), w.view(), {}};
  const TensorView outputs[] = {{DType::float64, y.shape, sums.data()}};
  const OpDef& def = operator_named(op_type);
  def.reference_kernel({def, call.attributes, inputs, outputs, call.strings});
  write_from(sums, y);
}

void matmul_integer(const KernelCall& call) {
  const MatrixProduct product = matrices_of(call).product;
  multiply_centred(call, "MatMul", centred(call, quantized::x, product.depth),
                   centred(call, quantized::w, product.depth * product.columns, product.columns));
}

void conv_integer(const KernelCall& call) {
  const size_t filter_size = element_count(call.inputs[quantized::w].shape.subspan(1));
  multiply_centred(call, "Conv", centred(call, quantized::x, 1), centred(call, quantized::w, filter_size));
}

Replacement spell_product(const Operator& op, Builder& b) { return QuantizedProduct(op).spell(b); }

Replacement decompose_channels_last(const Operator& op, Builder& b) {
  QuantizedProduct product(op);
  product.inputs[quantized::x] = &b.transpose(op.input(quantized::x), to_channels_first(4));
  return b.transpose(product.spell(b), to_channels_last(4));
}

struct Ranks {
  size_t x;
  size_t w;
  size_t highest = max_rank;
};

OpDef& describe_operands(OpDef& op, std::initializer_list<std::string_view> names, Ranks ranks) {
  const std::span<const std::string_view> name = names;
  op.input(name[0], byte_dtypes).rank(ranks.x, ranks.highest);
  op.input(name[1], byte_dtypes).rank(ranks.w, ranks.highest);
  op.input(name[2], Like{name[0]}).optional();
  return op.input(name[3], Like{name[1]}).optional().infer(infer_product);
}

OpDef& describe_fused(OpDef& op, Ranks ranks, bool needs_scales = true) {
  describe_operands(op.in_domain(firecrest_domain), {"X", "W", "x_zero_point", "w_zero_point"}, ranks);
  for (const std::string_view scale : {"x_scale", "w_scale"}) {
    op.input(scale, DType::float32).rank(0, 1);
    if (!needs_scales) op.optional();
  }
  op.input("B", DType::int32 | DType::float32).optional().rank(1);
  op.input("y_scale", DType::float32).optional().rank(0, 1);
  op.input("y_zero_point", byte_dtypes).optional().rank(0, 1);
  op.output("Y", byte_dtypes | DType::float32 | DType::int32).output_dtype(product_dtype);
  return with_clamp_attributes(op).decompose(spell_product);
}

}  // namespace

bool is_single(const Variable& value) { return value.shape() && product(*value.shape()) == 1; }

size_t required_rank(const Variable& value) {
  if (!value.shape())
    fail(ErrorCode::unsupported_model, {"The rank of \"", value.name(), "\" must be known."});
  return value.shape()->size();
}

QuantizedProduct::QuantizedProduct(const Operator& op)
    : QuantizedProduct(op.attributes().has("group") ? Kind::convolution : Kind::matmul, op.attributes()) {
  std::ranges::copy(op.inputs(), inputs.begin());
}

bool QuantizedProduct::has_clamp() const {
  return attributes.has("min") && !Clamp{attributes.real("min"), attributes.real("max")}.is_identity();
}

bool QuantizedProduct::is_fusable() const {
  using namespace quantized;
  if (!std::ranges::all_of(std::span(inputs).subspan(x_zero), is_scalar_or_list)) return false;
  if (kind == Kind::convolution) return true;
  const std::optional<Dims>& weights = inputs[w]->shape();
  return weights && weights->size() >= 2 && is_single(*inputs[x_scale]) &&
         (!inputs[x_zero] || is_single(*inputs[x_zero])) &&
         (!inputs[bias] || inputs[bias]->shape() == Dims{weights->back()});
}

Variable& QuantizedProduct::build(Builder& b) const {
  if (!is_fusable()) return spell(b);
  return b.add(kind == Kind::matmul ? "QuantizedMatMul" : "QuantizedConv", inputs, attributes);
}

Variable& QuantizedProduct::spell(Builder& b) const {
  using namespace quantized;
  Attributes window = attributes;
  window.erase("min").erase("max");
  Variable* y = &b.add(kind == Kind::matmul ? "MatMulInteger" : "ConvInteger",
                       {inputs[x], inputs[w], inputs[x_zero], inputs[w_zero]}, window);
  if (!inputs[x_scale]) return *y;

  // Shaped to be broadcast over the result.
  const auto spread = [&](Input input) -> Variable* {
    Variable& value = *inputs[input];
    if (value.type().has_rank(0)) return &value;
    const bool is_left = input == x_scale;
    const bool is_for_all =
        input == y_scale || inputs[is_left ? x : w]->type().has_rank(1) || (is_left && kind != Kind::matmul);
    if (is_for_all || is_single(value)) return &b.reshape(value, {});
    if (kind == Kind::matmul) {
      if (input == bias || (!is_left && required_rank(value) == 1)) return &value;
      // A list suits a result of any rank.
      if (!is_left && inputs[w]->type().has_rank(2)) return &b.reshape(value, {-1});
      // The result has no axis for an operand that is a vector.
      const bool is_beside_vector = required_rank(*inputs[is_left ? w : x]) == 1;
      if (required_rank(value) == 1) return is_beside_vector ? &value : &b.unsqueeze(value, {1});
      return is_beside_vector ? &b.squeeze(value, {is_left ? -1 : -2}) : &value;
    }
    Ints shape(required_rank(*inputs[w]) - 1, 1);
    shape[0] = -1;
    return &b.reshape(value, shape);
  };
  // One multiplier leads straight to the steps of a quantised result, as in ONNX's reference and ONNX
  // Runtime.
  const auto in_steps = [&](Variable* value) {
    return inputs[y_scale] ? &b.add("Div", {value, spread(y_scale)}) : value;
  };
  const DType bias_dtype = inputs[bias] ? inputs[bias]->dtype() : DType::undefined;
  if (bias_dtype == DType::int32) y = &b.add("Add", {y, spread(bias)});
  y = &b.add("Mul",
             {&b.cast(*y, DType::float32), in_steps(&b.add("Mul", {spread(x_scale), spread(w_scale)}))});
  if (bias_dtype == DType::float32) y = &b.add("Add", {y, in_steps(spread(bias))});
  if (has_clamp()) {
    y = &b.add("Clip", {y, in_steps(&b.scalar(attributes.real("min"), DType::float32)),
                        in_steps(&b.scalar(attributes.real("max"), DType::float32))});
  }
  return inputs[y_scale] ? b.add("QuantizeLinear", {y, &b.scalar(1, DType::float32), inputs[y_zero]}) : *y;
}

void require_single(const Inference& in, std::initializer_list<size_t> inputs) {
  require_single_or_list(in, inputs, 1);
}

void require_single_or_list(const Inference& in, std::initializer_list<size_t> inputs, Dim count) {
  for (const size_t input : inputs) {
    if (in.has(input) && (in.shape(input).size() > 1 || !may_be_single(in.shape(input))))
      require_shape(in.def().input_port(input).name, in.shape(input), {count});
  }
}

void infer_quantized_matmul(Inference& in, QuantizedOperand a, QuantizedOperand b) {
  in.set_shape(matmul_shape(in.shape(*a.begin()), in.shape(*b.begin())));
  check_matrix_parameters(in, a, true);
  check_matrix_parameters(in, b, false);
}

void infer_quantized_convolution(Inference& in, QuantizedOperand x, QuantizedOperand w, size_t bias,
                                 AxisOrder order) {
  const Dims& weights = in.shape(*w.begin());
  in.set_shape(convolution_shape(in, in.shape(*x.begin()), weights, order));
  in.output().order = order;
  for (const size_t input : std::span(x).subspan(1)) require_single(in, {input});
  for (const size_t input : std::span(w).subspan(1)) require_single_or_list(in, {input}, weights[0]);
  if (in.has(bias)) require_shape("B", in.shape(bias), {weights[0]});
}

void define_integer_products(OpDefs& ops) {
  describe_operands(ops.emplace_back("MatMulInteger", "MatMul of 8-bit operands less their zero points."),
                    {"A", "B", "a_zero_point", "b_zero_point"}, {1, 1})
      .since(10)
      .output("Y", DType::int32)
      .reference(matmul_integer);

  with_convolution_attributes(
      describe_operands(ops.emplace_back("ConvInteger", "Conv of 8-bit operands less their zero points."),
                        {"x", "w", "x_zero_point", "w_zero_point"}, {3, 3}))
      .since(10)
      .output("y", DType::int32)
      .reference(conv_integer);

  describe_fused(ops.emplace_back("QuantizedMatMul",
                                  "MatMulInteger, then scales, a bias, a clamp and maybe quantising."),
                 {1, 2});

  with_convolution_attributes(describe_fused(
      ops.emplace_back("QuantizedConv", "ConvInteger, then scales, a bias, a clamp and maybe quantising."),
      {3, 3}));

  with_convolution_attributes(
      describe_fused(ops.emplace_back("QuantizedConvNhwc", "QuantizedConv or ConvInteger, channels-last."),
                     {4, 4, 4}, false))
      .decompose(decompose_channels_last);
}

}  // namespace firecrest
