#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/graph/graph.h"
#include "core/graph/inference.h"
#include "core/kernels/element_bits.h"
#include "core/ops/families.h"
#include "core/ops/size_lists.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

DType fill_dtype(const Operator& op, size_t /*output*/) {
  if (!op.attributes().has("value")) return DType::float32;
  const Constant& value = op.attributes().tensor("value");
  if (value.count() != 1)
    reject({"The value must have one element; got shape ", to_string(value.shape()), "."});
  return value.dtype();
}

void infer_constant_of_shape(Inference& in) {
  ValueType& output = in.output();
  output.shape = listed_sizes(in, 0, "The shape");
  if (!output.can_hold_elements()) return;
  const Tensor value = in.attributes().tensor("value").load();
  output.elements = Dims(product(*output.shape).value(), read_as<int64_t>(value.view())[0]);
}

void constant_of_shape(const KernelCall& call) {
  const uint64_t bits =
      call.attributes.has("value") ? load_bits(call.attributes.tensor("value").load().view(), 0) : 0;
  const size_t count = call.outputs[0].count();
  for (size_t i = 0; i < count; ++i) store_bits(call.outputs[0], i, bits);
}

[[noreturn]] void reject_zero_delta() { reject({"The delta must not be 0."}); }

[[noreturn]] void fail_on_length() {
  fail(ErrorCode::out_of_memory, {"The range is past the limit of 2 GiB for one tensor."});
}

Dim integer_range_length(Dim start, Dim limit, int64_t delta) {
  if (delta == 0) reject_zero_delta();
  const auto [low, high] = delta > 0 ? std::pair(start, limit) : std::pair(limit, start);
  const uint64_t stride = delta > 0 ? delta : 0 - static_cast<uint64_t>(delta);
  if (!low.is_static() || !high.is_static()) {
    return stride > INT32_MAX ? Dim::unknown() : ceil_div(max(high - low, 0), static_cast<int64_t>(stride));
  }
  if (high.value() <= low.value()) return 0;
  // The distance between two int64 values needs all 64 bits.
  const uint64_t last =
      (static_cast<uint64_t>(high.value()) - static_cast<uint64_t>(low.value()) - 1) / stride;
  if (last >= max_tensor_bytes) fail_on_length();
  return static_cast<int64_t>(last + 1);
}

void infer_integer_range(Inference& in) {
  const std::optional<Ints> delta = in.ints(2);
  if (!in.elements(0) || !in.elements(1) || !delta) return in.set_shape(unknown_dims(1));
  const Dim start = in.elements(0)->front();
  const Dim length = integer_range_length(start, in.elements(1)->front(), delta->front());
  in.set_shape({length});
  if (!in.output().can_hold_elements()) return;
  Dims& elements = in.output().elements.emplace();
  for (int64_t i = 0; i < length.value(); ++i) elements.push_back(start + i * delta->front());
}

void infer_float_range(Inference& in) {
  const auto start = in.numbers(0);
  const auto limit = in.numbers(1);
  const auto delta = in.numbers(2);
  if (!start || !limit || !delta) return in.set_shape(unknown_dims(1));
  if (delta->front() == 0) reject_zero_delta();
  double distance = limit->front() - start->front();
  // ONNX's own shape inference subtracts in the inputs' precision, and that can decide the length.
  if (in.dtype(0) == DType::float32) distance = static_cast<float>(distance);
  const double length = std::ceil(distance / delta->front());
  if (std::isnan(length)) reject({"The start, limit and delta must give a length; got NaN."});
  if (length > max_tensor_bytes) fail_on_length();
  in.set_shape({static_cast<int64_t>(std::max(length, 0.0))});
}

void infer_range(Inference& in) {
  for (size_t input = 0; input < 3; ++input)
    check_single_element(in, input, "Each of start, limit and delta");
  dtypes::floats.contains(in.dtype(0)) ? infer_float_range(in) : infer_integer_range(in);
}

template <typename Wide>
void range_of(const KernelCall& call) {
  const Wide start = read_as<Wide>(call.inputs[0])[0];
  const Wide delta = read_as<Wide>(call.inputs[2])[0];
  std::vector<Wide> values(call.outputs[0].count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = start + static_cast<Wide>(i) * delta;
  write_from(values, call.outputs[0]);
}

void range(const KernelCall& call) {
  dtypes::floats.contains(call.outputs[0].dtype) ? range_of<double>(call) : range_of<int64_t>(call);
}

}  // namespace

void define_generators(OpDefs& ops) {
  ops.emplace_back("ConstantOfShape",
                   "A tensor of the given shape, filled with `value` or with float32 zeros.")
      .since(9)
      .input("input", DType::int64)
      .rank(1)
      .decides_shape()
      .output("output", dtypes::numbers | dtypes::float8s | dtypes::packed | DType::boolean)
      .optional_attribute("value", AttributeKind::tensor)
      .output_dtype(fill_dtype)
      .infer(infer_constant_of_shape)
      .reference(constant_of_shape);

  ops.emplace_back("Range", "The numbers from `start` up to `limit`, `delta` apart.")
      .since(11)
      .input("start", DType::float32 | DType::float64 | DType::int16 | dtypes::indices)
      .rank(0, 1)
      .decides_shape()
      .input("limit", Like{"start"})
      .rank(0, 1)
      .decides_shape()
      .input("delta", Like{"start"})
      .rank(0, 1)
      .decides_shape()
      .output("output", Like{"start"})
      .infer(infer_range)
      .reference(range);
}

}  // namespace firecrest
