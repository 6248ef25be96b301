// The products that carry their scales with them. Each is a `QuantizedProduct` with its inputs in another
// order.

#include <array>

#include "core/ops/convolutions.h"
#include "core/ops/families.h"
#include "core/ops/integer_products.h"
#include "core/ops/matmuls.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

using namespace quantized;
using Kind = QuantizedProduct::Kind;

/// `roles` tells what each of the operator's inputs is. Narrower floats are widened.
QuantizedProduct product_of(const Operator& op, Kind kind, std::initializer_list<Input> roles, Builder& b) {
  QuantizedProduct product(kind);
  for (size_t index = 0; const Input role : roles) {
    Variable* value = op.optional_input(index++);
    const bool is_float = value && dtypes::floats.contains(value->dtype());
    product.inputs[role] = is_float ? &b.cast(*value, DType::float32) : value;
  }
  return product;
}

void infer_qlinear_matmul(Inference& in) {
  infer_quantized_matmul(in, {0, 1, 2}, {3, 4, 5});
  require_single(in, {6, 7});
}

Replacement decompose_qlinear_matmul(const Operator& op, Builder& b) {
  return product_of(op, Kind::matmul, {x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero}, b).build(b);
}

bool is_channels_last(const Attributes& attributes) {
  return attributes.has("channels_last") && attributes.flag("channels_last");
}

void infer_qlinear_conv(Inference& in) {
  const AxisOrder order =
      is_channels_last(in.attributes()) ? AxisOrder::channels_last : AxisOrder::channels_first;
  infer_quantized_convolution(in, {0, 1, 2}, {3, 4, 5}, 8, order);
  require_single(in, {6, 7});
}

Replacement decompose_qlinear_conv(const Operator& op, Builder& b) {
  QuantizedProduct product =
      product_of(op, Kind::convolution, {x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias}, b);
  product.attributes = op.attributes();
  product.attributes.erase("channels_last");
  if (!is_channels_last(op.attributes())) return product.build(b);
  const size_t rank = required_rank(*product.inputs[w]);
  product.inputs[x] = &b.transpose(op.input(0), to_channels_first(rank));
  return b.transpose(product.build(b), to_channels_last(rank));
}

void infer_qgemm(Inference& in) {
  const auto matrix = [&](size_t input, std::string_view flag) {
    return in.attributes().flag(flag) ? Dims{in.shape(input)[1], in.shape(input)[0]} : in.shape(input);
  };
  const Dims shape = matmul_shape(matrix(0, "transA"), matrix(3, "transB"));
  require_single(in, {1, 2, 7, 8});
  require_single_or_list(in, {4, 5}, shape[1]);
  if (in.has(6)) require_broadcast_to("C", in.shape(6), shape);
  if (in.has(7) != in.has(8)) reject({"y_scale and y_zero_point must come together."});
  in.set_shape(shape);
}

DType qgemm_dtype(const Operator& op, size_t /*output*/) {
  return op.optional_input(8) ? op.input(8).dtype() : DType::float32;
}

Replacement decompose_qgemm(const Operator& op, Builder& b) {
  QuantizedProduct product =
      product_of(op, Kind::matmul, {x, x_scale, x_zero, w, w_scale, w_zero, bias, y_scale, y_zero}, b);
  std::vector<Variable*>& inputs = product.inputs;
  if (op.attributes().flag("transA")) inputs[x] = &b.transpose(*inputs[x], {1, 0});
  if (op.attributes().flag("transB")) inputs[w] = &b.transpose(*inputs[w], {1, 0});
  if (const float alpha = op.attributes().real("alpha"); alpha != 1)
    inputs[x_scale] = &b.add("Mul", {inputs[x_scale], &b.scalar(alpha, DType::float32)});
  return product.build(b);
}

void require_bias(const Inference& in, size_t input) {
  if (in.has(input)) require_shape("bias", in.shape(input), {in.shape(1).back()});
}

// A list in a_scale goes by column: ONNX Runtime's optimiser takes the two scales from a Mul, in either
// order.
void infer_to_float(Inference& in) {
  if (in.shape(2).size() == 1) {
    infer_quantized_matmul(in, {0, 4}, {1, 2, 3, 5});
  } else {
    infer_quantized_matmul(in, {0, 2, 4}, {1, 3, 5});
  }
  require_bias(in, 6);
}

Replacement decompose_to_float(const Operator& op, Builder& b) {
  QuantizedProduct product = product_of(op, Kind::matmul, {x, w, x_scale, w_scale, x_zero, w_zero, bias}, b);
  std::vector<Variable*>& inputs = product.inputs;
  if (inputs[x_scale]->type().has_rank(1) && !is_single(*inputs[x_scale])) {
    inputs[w_scale] = &b.add("Mul", {inputs[x_scale], inputs[w_scale]});
    inputs[x_scale] = &b.scalar(1, DType::float32);
  }
  return b.cast(product.build(b), op.output().dtype());
}

void infer_dynamic(Inference& in) {
  infer_quantized_matmul(in, {0}, {1, 2, 3});
  require_bias(in, 4);
}

Replacement decompose_dynamic(const Operator& op, Builder& b) {
  QuantizedProduct product = product_of(op, Kind::matmul, {x, w, w_scale, w_zero, bias}, b);
  const std::vector<Variable*> parts =
      b.add_with_outputs("DynamicQuantizeLinear", {&op.input(0)}, {}, {true, true, true});
  product.inputs[x] = parts[0];
  product.inputs[x_scale] = parts[1];
  product.inputs[x_zero] = parts[2];
  return product.build(b);
}

/// Declares a tensor, its scale and its zero point.
OpDef& with_operand(OpDef& op, const std::array<std::string_view, 3>& names, size_t lowest_rank,
                    size_t highest_rank = max_rank, DTypeSet scales = DType::float32) {
  op.input(names[0], byte_dtypes).rank(lowest_rank, highest_rank);
  return op.input(names[1], scales).input(names[2], Like{names[0]});
}

OpDef& describe_qlinear_conv(OpDef& op) {
  with_operand(op, {"x", "x_scale", "x_zero_point"}, 3);
  with_operand(op, {"w", "w_scale", "w_zero_point"}, 3);
  return with_convolution_attributes(op)
      .input("y_scale", DType::float32)
      .input("y_zero_point", byte_dtypes)
      .input("B", DType::int32)
      .optional()
      .output("y", Like{"y_zero_point"})
      .infer(infer_qlinear_conv)
      .decompose(decompose_qlinear_conv);
}

}  // namespace

void define_qlinear_products(OpDefs& ops) {
  constexpr DTypeSet scales = DType::float32 | DType::float16 | DType::bfloat16;
  OpDef& matmul = ops.emplace_back("QLinearMatMul", "MatMul from and to quantised tensors.").since(10);
  with_operand(matmul, {"a", "a_scale", "a_zero_point"}, 1, max_rank, scales);
  with_operand(matmul, {"b", "b_scale", "b_zero_point"}, 1, max_rank, scales)
      .input("y_scale", scales)
      .input("y_zero_point", byte_dtypes)
      .output("y", Like{"y_zero_point"})
      .infer(infer_qlinear_matmul)
      .decompose(decompose_qlinear_matmul);

  describe_qlinear_conv(ops.emplace_back("QLinearConv", "Conv from and to quantised tensors.")).since(10);

  describe_qlinear_conv(ops.emplace_back("com.microsoft.QLinearConv", "QLinearConv in either layout."))
      .integer("channels_last", 0);

  OpDef& gemm = ops.emplace_back("com.microsoft.QGemm", "Gemm of quantised matrices.");
  with_operand(gemm, {"A", "a_scale", "a_zero_point"}, 2, 2);
  with_operand(gemm, {"B", "b_scale", "b_zero_point"}, 2, 2)
      .input("C", DType::int32)
      .optional()
      .input("y_scale", DType::float32)
      .optional()
      .input("y_zero_point", byte_dtypes)
      .optional()
      .output("Y", byte_dtypes | DType::float32)
      .real("alpha", 1)
      .integer("transA", 0)
      .integer("transB", 0)
      .output_dtype(qgemm_dtype)
      .infer(infer_qgemm)
      .decompose(decompose_qgemm);

  ops.emplace_back("com.microsoft.MatMulIntegerToFloat", "MatMulInteger times the scales, plus a bias.")
      .input("A", byte_dtypes)
      .rank(1, max_rank)
      .input("B", byte_dtypes)
      .rank(1, max_rank)
      .input("a_scale", scales)
      .input("b_scale", Like{"a_scale"})
      .input("a_zero_point", Like{"A"})
      .optional()
      .input("b_zero_point", Like{"B"})
      .optional()
      .input("bias", Like{"a_scale"})
      .optional()
      .output("Y", Like{"a_scale"})
      .infer(infer_to_float)
      .decompose(decompose_to_float);

  OpDef& dynamic = ops.emplace_back("com.microsoft.DynamicQuantizeMatMul",
                                    "DynamicQuantizeLinear and MatMulIntegerToFloat.");
  with_operand(dynamic.input("A", DType::float32).rank(1, max_rank), {"B", "b_scale", "b_zero_point"}, 1)
      .optional()
      .input("bias", Like{"A"})
      .optional()
      .output("Y", Like{"A"})
      .infer(infer_dynamic)
      .decompose(decompose_dynamic);
}

}  // namespace firecrest
