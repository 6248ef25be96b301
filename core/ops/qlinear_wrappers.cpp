// ONNX Runtime's operators that are a float one between DequantizeLinear and QuantizeLinear. They open up
// into just that, so that one set of fusions serves both spellings.

#include "core/ops/families.h"
#include "core/ops/integer_products.h"
#include "core/ops/window.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// The input at `first`, whose scale and zero point follow it.
Variable& dequantized(const Operator& op, size_t first, Builder& b) {
  return b.add("DequantizeLinear", {&op.input(first), &op.input(first + 1), op.optional_input(first + 2)});
}

/// By the scale at that input, and the zero point after it.
Variable& quantized_by(const Operator& op, size_t scale, Variable& y, Builder& b) {
  Variable* zero_point = op.optional_input(scale + 1);
  return b.add("QuantizeLinear",
               {&y, &op.input(scale), zero_point ? zero_point : &b.scalar(0, op.output().dtype())});
}

/// "Add" for QLinearAdd.
std::string_view float_type(const Operator& op) {
  return op.def().name.substr(std::string_view("QLinear").size());
}

void infer_unary(Inference& in) {
  require_single(in, {1, 2, 3, 4});
  in.set_shape(in.shape(0));
}

Replacement decompose_unary(const Operator& op, Builder& b) {
  return quantized_by(op, 3, b.add(float_type(op), {&dequantized(op, 0, b)}, op.attributes()), b);
}

void infer_binary(Inference& in) {
  require_single(in, {1, 2, 4, 5, 6, 7});
  in.set_shape(broadcast_shapes(in.shape(0), in.shape(3)));
}

Replacement decompose_binary(const Operator& op, Builder& b) {
  return quantized_by(op, 6, b.add(float_type(op), {&dequantized(op, 0, b), &dequantized(op, 3, b)}), b);
}

// Before opset 13, Softmax took all axes from `axis` on as one.
Replacement decompose_softmax(const Operator& op, Builder& b) {
  Variable& x = dequantized(op, 0, b);
  const Attributes axis = {{"axis", op.attributes().integer("axis")}};
  if (op.attributes().integer("opset") >= 13) return quantized_by(op, 3, b.add("Softmax", {&x}, axis), b);
  Variable& rows = b.add("Softmax", {&b.add("Flatten", {&x}, axis)});
  return quantized_by(
      op, 3, b.add("Reshape", {&rows, &b.add("Shape", {&op.input(0)})}, {{"allowzero", int64_t{1}}}), b);
}

void infer_mean(Inference& in) {
  infer_unary(in);
  const Dims& x = in.shape(0);
  const Ints& axes = in.attributes().ints("axes");
  const std::vector<bool> is_listed = resolve_axes(axes, x.size());
  Dims shape;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    const bool is_reduced = axes.empty() || is_listed[axis];
    if (!is_reduced || in.attributes().flag("keepdims")) shape.push_back(is_reduced ? 1 : x[axis]);
  }
  in.set_shape(std::move(shape));
}

Replacement decompose_mean(const Operator& op, Builder& b) {
  Variable& mean = b.add("ReduceMean", {&dequantized(op, 0, b), &b.ints(op.attributes().ints("axes"))},
                         {{"keepdims", op.attributes().integer("keepdims")}});
  return quantized_by(op, 3, mean, b);
}

void infer_pool(Inference& in) {
  infer_unary(in);
  const Attributes& attributes = in.attributes();
  const bool is_last = attributes.flag("channels_last");
  const AxisOrder order = is_last ? AxisOrder::channels_last : AxisOrder::channels_first;
  const Dims& x = in.shape(0);
  const Dims image = attributes.has("kernel_shape") ? window_output(attributes, image_of(x, order),
                                                                    to_dims(attributes.ints("kernel_shape")))
                                                    : Dims(x.size() - 2, 1);
  in.set_shape(batch_of_images(x[0], is_last ? x.back() : x[1], image, order));
}

Replacement decompose_pool(const Operator& op, Builder& b) {
  Attributes attributes = op.attributes();
  attributes.erase("channels_last");
  const bool is_last = op.attributes().flag("channels_last");
  const size_t rank = is_last ? required_rank(op.input(0)) : 0;
  Variable& x = dequantized(op, 0, b);
  Variable& y = b.add(float_type(op), {is_last ? &b.transpose(x, to_channels_first(rank)) : &x}, attributes);
  return quantized_by(op, 3, is_last ? b.transpose(y, to_channels_last(rank)) : y, b);
}

void infer_where(Inference& in) {
  require_single(in, {2, 3, 5, 6, 7, 8});
  in.set_shape(broadcast_shapes(in.shape(0), broadcast_shapes(in.shape(1), in.shape(4))));
}

Replacement decompose_where(const Operator& op, Builder& b) {
  return quantized_by(op, 7, b.add("Where", {&op.input(0), &dequantized(op, 1, b), &dequantized(op, 4, b)}),
                      b);
}

void check_triples(size_t input_count) {
  if (input_count < 5 || input_count % 3 != 2)
    reject({"It needs one or more tensors, each with its scale and zero point."});
}

void infer_concat(Inference& in) {
  check_triples(in.input_count());
  require_single(in, {0, 1});
  Dims shape = in.shape(2);
  const size_t along = resolve_axis(in.attributes().integer("axis"), shape.size());
  shape[along] = 0;
  for (size_t input = 2; input < in.input_count(); input += 3) {
    require_single(in, {input + 1, input + 2});
    const Dims& part = in.shape(input);
    if (part.size() != shape.size()) reject({"The tensors must all have rank ", shape.size(), "."});
    for (size_t axis = 0; axis < shape.size(); ++axis)
      shape[axis] =
          axis == along ? shape[axis] + part[axis] : unify(shape[axis], part[axis], "The other sizes");
  }
  in.set_shape(std::move(shape));
}

Replacement decompose_concat(const Operator& op, Builder& b) {
  check_triples(op.inputs().size());
  std::vector<Variable*> parts(op.inputs().size() / 3);
  for (size_t part = 0; part < parts.size(); ++part) parts[part] = &dequantized(op, 2 + 3 * part, b);
  return quantized_by(op, 0, b.concat(std::move(parts), op.attributes().integer("axis")), b);
}

/// Declares a scale and a zero point for tensors like X.
OpDef& with_scale(OpDef& op, std::string_view scale, std::string_view zero_point) {
  return op.input(scale, DType::float32).input(zero_point, Like{"X"}).optional();
}

/// With X as the next input, and then maybe a second operand.
OpDef& describe(OpDef& op, OpDef::Infer infer, OpDef::Decompose decompose, size_t lowest_rank = 0) {
  with_scale(op.input("X", byte_dtypes).rank(lowest_rank, max_rank), "x_scale", "x_zero_point");
  if (infer == infer_binary || infer == infer_where)
    with_scale(op.input("other", Like{"X"}), "other_scale", "other_zero_point");
  return with_scale(op, "y_scale", "y_zero_point").output("Y", Like{"X"}).infer(infer).decompose(decompose);
}

}  // namespace

void define_qlinear_wrappers(OpDefs& ops) {
  const auto add = [&](std::string_view type) -> OpDef& {
    return ops.emplace_back(type, "The operator of that name, from and to quantised tensors.");
  };
  describe(add("com.microsoft.QLinearAdd"), infer_binary, decompose_binary);
  describe(add("com.microsoft.QLinearMul"), infer_binary, decompose_binary);
  describe(add("com.microsoft.QLinearSigmoid"), infer_unary, decompose_unary);
  describe(add("com.microsoft.QLinearLeakyRelu"), infer_unary, decompose_unary).real("alpha", 0.01F);
  describe(add("com.microsoft.QLinearSoftmax"), infer_unary, decompose_softmax, 1)
      .integer("axis", -1)
      .required_attribute("opset", AttributeKind::integer);
  describe(add("com.microsoft.QLinearReduceMean"), infer_mean, decompose_mean)
      .required_attribute("axes", AttributeKind::integers)
      .integer("keepdims", 1);
  describe(add("com.microsoft.QLinearGlobalAveragePool"), infer_pool, decompose_pool, 3)
      .integer("channels_last", 0);
  with_window_attributes(describe(add("com.microsoft.QLinearAveragePool"), infer_pool, decompose_pool, 3))
      .required_attribute("kernel_shape", AttributeKind::integers)
      .integer("ceil_mode", 0)
      .integer("count_include_pad", 0)
      .integer("channels_last", 0);
  describe(add("com.microsoft.QLinearWhere").input("condition", DType::boolean), infer_where,
           decompose_where);
  add("com.microsoft.QLinearConcat")
      .input("y_scale", DType::float32)
      .input("y_zero_point", byte_dtypes)
      .input("inputs", byte_dtypes | DType::float32)
      .mixed()
      .output("Y", Like{"y_zero_point"})
      .required_attribute("axis", AttributeKind::integer)
      .infer(infer_concat)
      .decompose(decompose_concat);
}

}  // namespace firecrest
