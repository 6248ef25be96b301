#include "core/ops/quantization.h"

#include "core/base/convert.h"
#include "core/graph/graph.h"
#include "core/kernels/quantization.h"
#include "core/ops/builder.h"
#include "core/ops/casts.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/saturation.h"

namespace firecrest {
namespace {

using Values = std::vector<double>;

enum Input : uint8_t { x_input, scale_input, zero_point_input };

constexpr DTypeSet precise = DType::float32 | DType::float16 | DType::bfloat16;
constexpr DTypeSet quantized = DType::int8 | DType::uint8 | DType::int16 | DType::uint16 |
                               DType::float8e4m3fn | DType::float8e4m3fnuz | DType::float8e5m2 |
                               DType::float8e5m2fnuz | dtypes::packed;

/// The dtype that an attribute names, where 0 stands for none.
DType named_dtype(const Attributes& attributes, std::string_view name, DType otherwise) {
  return attributes.flag(name) ? dtype_numbered(attributes.integer(name)) : otherwise;
}

DType quantized_dtype(const Operator& op, size_t /*output*/) {
  const Variable* zero_point = op.optional_input(zero_point_input);
  const DType dtype =
      named_dtype(op.attributes(), "output_dtype", zero_point ? zero_point->dtype() : DType::uint8);
  if (zero_point && zero_point->dtype() != dtype) {
    reject({"output_dtype is ", dtype_name(dtype), ", but the zero point is ",
            dtype_name(zero_point->dtype()), "."});
  }
  return dtype;
}

DType dequantized_dtype(const Operator& op, size_t /*output*/) {
  return named_dtype(op.attributes(), "output_dtype", op.input(scale_input).dtype());
}

DType division_dtype(const Attributes& attributes, DType scale) {
  const DType dtype = named_dtype(attributes, "precision", precise.contains(scale) ? scale : DType::float32);
  if (!dtypes::floats.contains(dtype)) reject({"precision must be a float, not ", dtype_name(dtype), "."});
  return dtype;
}

void check_granularity(const Attributes& attributes, const Dims& x, const Dims& scale) {
  const int64_t block_size = attributes.integer("block_size");
  if (block_size < 0 || block_size > INT32_MAX)
    reject({"block_size must lie between 0 and ", INT32_MAX, ", not ", block_size, "."});
  const bool may_be_single = scale.empty() || (scale.size() == 1 && !never_equal(scale[0], 1));
  if (may_be_single) return;
  const size_t axis = resolve_axis(attributes.integer("axis"), x.size());
  if (block_size == 0) return require_shape("The scale", scale, {x[axis]});
  Dims blocks = x;
  blocks[axis] = ceil_div(x[axis], block_size);
  require_shape("The scale", scale, blocks);
}

void infer_dequantize(Inference& in) {
  const Dims& scale = in.shape(scale_input);
  check_granularity(in.attributes(), in.shape(x_input), scale);
  if (in.has(zero_point_input)) {
    // Exporters mix [] and [1].
    const auto as_list = [](const Dims& shape) { return shape.empty() ? Dims{1} : shape; };
    require_shape("The zero point", as_list(in.shape(zero_point_input)), as_list(scale));
  }
  in.set_shape(in.shape(x_input));
  in.output().order = in.type(x_input).order;
}

void infer_quantize(Inference& in) {
  division_dtype(in.attributes(), in.dtype(scale_input));
  infer_dequantize(in);
}

Values read_any(const TensorView& tensor) {
  Values values(tensor.count());
  cast_tensor(tensor, {DType::float64, tensor.shape, values.data()});
  return values;
}

double rounded_to(DType dtype, double value) {
  uint64_t bits = 0;
  narrow<double>({&value, 1}, dtype, &bits);
  widen<double>(dtype, &bits, {&value, 1});
  return value;
}

/// Each element of the data, passed through `convert` with its scale and zero point.
template <typename Convert>
Values converted(const KernelCall& call, Convert convert) {
  Values x = read_any(call.inputs[x_input]);
  const Values scales = read_any(call.inputs[scale_input]);
  const TensorView& zero_point = call.inputs[zero_point_input];
  const Values zero_points = zero_point.present() ? read_any(zero_point) : Values(scales.size());
  const AxisSplit split = split_by_scale(call);
  const size_t block_size = scales.size() == 1 ? 0 : call.attributes.integer("block_size");
  for (size_t i = 0; i < x.size(); ++i) {
    size_t at = i / split.inner % split.length;
    if (block_size > 0) {
      const size_t blocks = (split.length + block_size - 1) / block_size;
      at = (i / split.inner / split.length * blocks + at / block_size) * split.inner + i % split.inner;
    }
    x[i] = convert(x[i], scales[at], zero_points[at]);
  }
  return x;
}

void quantize(const KernelCall& call) {
  const TensorView& y = call.outputs[0];
  const DType precision = division_dtype(call.attributes, call.inputs[scale_input].dtype);
  const bool is_float = small_floats.contains(y.dtype);
  const IntegerRange range(y.dtype);
  Values values = converted(call, [&](double x, double scale, double zero_point) {
    const double quotient = rounded_to(precision, rounded_to(precision, x) / rounded_to(precision, scale));
    return is_float ? quotient + zero_point : range.saturate(std::nearbyint(quotient) + zero_point);
  });
  cast_tensor({DType::float64, y.shape, values.data()}, y, call.attributes.flag("saturate"));
}

void dequantize(const KernelCall& call) {
  const auto convert = [](double x, double scale, double zero_point) {
    return static_cast<float>(x - zero_point) * scale;
  };
  write_from(converted(call, convert), call.outputs[0]);
}

void infer_dynamic(Inference& in) {
  in.set_shape(in.shape(0));
  in.output().order = in.type(0).order;
  in.set_shape({}, 1);
  in.set_shape({}, 2);
}

void quantize_dynamically(const KernelCall& call) {
  Values x = read_as<double>(call.inputs[0]);
  Extent extent;
  for (const double value : x)
    extent = {std::min(extent.low, static_cast<float>(value)),
              std::max(extent.high, static_cast<float>(value))};
  const float scale = extent.scale();
  const IntegerRange range(DType::uint8);
  for (double& value : x)
    value = range.saturate(std::nearbyint(static_cast<float>(value) / scale) + extent.zero_point());
  write_from(x, call.outputs[0]);
  write_from(Values{scale}, call.outputs[1]);
  write_from<double>({1.0 * extent.zero_point()}, call.outputs[2]);
}

// ONNX Runtime's own pair came before the standard one took 16 and 4 bits.
Replacement as_standard(const Operator& op, Builder& b) {
  return b.add(op.def().name, {op.inputs().begin(), op.inputs().end()}, op.attributes());
}

OpDef& with_granularity(OpDef& op) {
  return op.since(10).integer("axis", 1).integer("block_size", 0).integer("output_dtype", 0);
}

}  // namespace

AxisSplit split_by_scale(const KernelCall& call) {
  const IntSpan shape = call.inputs[x_input].shape;
  if (call.inputs[scale_input].count() == 1) return AxisSplit::of(shape, 0, 0);
  const size_t axis = resolve_axis(call.attributes.integer("axis"), shape.size());
  return AxisSplit::of(shape, axis, axis + 1);
}

OpDef& add_like(OpDefs& ops, std::string_view model_type, std::string_view type,
                std::string_view description) {
  OpDef& op = ops.emplace_back(type, description);
  const OpDef& model = *std::ranges::find(ops, model_type, &OpDef::type);
  op.inputs = model.inputs;
  op.outputs = model.outputs;
  op.attributes = model.attributes;
  return op.output_dtype(model.infer_dtype).infer(model.infer_shapes);
}

void define_quantization(OpDefs& ops) {
  with_granularity(
      ops.emplace_back("QuantizeLinear", "x / y_scale, rounded to even, plus y_zero_point, saturated."))
      .input("x", precise | DType::int32)
      .input("y_scale", precise | DType::int32 | DType::float8e8m0)
      .input("y_zero_point", quantized)
      .optional()
      .output("y", quantized)
      .integer("precision", 0)
      .integer("saturate", 1)
      .output_dtype(quantized_dtype)
      .infer(infer_quantize)
      .reference(quantize);

  with_granularity(ops.emplace_back("DequantizeLinear", "(x - x_zero_point) * x_scale."))
      .input("x", quantized | DType::int32)
      .input("x_scale", precise | DType::float8e8m0)
      .input("x_zero_point", Like{"x"})
      .optional()
      .output("y", precise)
      .output_dtype(dequantized_dtype)
      .infer(infer_dequantize)
      .reference(dequantize);

  add_like(ops, "QuantizeLinear", "com.microsoft.QuantizeLinear", "The same as QuantizeLinear.")
      .decompose(as_standard);
  add_like(ops, "DequantizeLinear", "com.microsoft.DequantizeLinear", "The same as DequantizeLinear.")
      .decompose(as_standard);

  ops.emplace_back("DynamicQuantizeLinear",
                   "QuantizeLinear by the scale and zero point that just fit x and 0.")
      .since(11)
      .input("x", DType::float32)
      .output("y", DType::uint8)
      .output("y_scale", DType::float32)
      .rank(0)
      .output("y_zero_point", DType::uint8)
      .rank(0)
      .infer(infer_dynamic)
      .reference(quantize_dynamically);
}

}  // namespace firecrest
