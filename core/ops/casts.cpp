#include "core/ops/casts.h"

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/kernels/element_bits.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/text_casts.h"

namespace firecrest {
namespace {

DType cast_dtype(const Operator& op, size_t /*output*/) {
  const DType from = op.input(0).dtype();
  const DType to = dtype_numbered(op.attributes().integer("to"));
  if (is_text_cast(from, to)) check_text_cast(from, to);
  return to;
}

/// Nothing where the cast could change a symbolic element.
std::optional<Dims> cast_symbolically(Dims elements, DType to) {
  for (Dim& element : elements) {
    if (element.is_static()) {
      element = read_as<int64_t>(make_tensor<int64_t>(to, {}, {element.value()}).view())[0];
    } else if (!dtypes::indices.contains(to)) {
      return std::nullopt;
    }
  }
  return elements;
}

void infer_cast(Inference& in) {
  ValueType& output = in.output();
  output.shape = in.shape(0);
  output.order = in.type(0).order;
  if (in.elements(0) && output.can_hold_elements())
    output.elements = cast_symbolically(*in.elements(0), output.dtype);
}

/// An equal tensor that `widen` can read. float32 holds every small float, and int8 every packed integer.
Tensor unpack(const TensorView& tensor) {
  const bool is_float = small_floats.contains(tensor.dtype);
  Tensor unpacked(is_float ? DType::float32 : DType::int8, Ints(tensor.shape.begin(), tensor.shape.end()));
  const int sign_bit = tensor.dtype == DType::int4 ? 8 : tensor.dtype == DType::int2 ? 2 : 0;
  void* into = unpacked.view().data;
  const size_t count = tensor.count();
  for (size_t i = 0; i < count; ++i) {
    const auto bits = static_cast<uint8_t>(load_bits(tensor, i));
    if (is_float) {
      static_cast<float*>(into)[i] = static_cast<float>(decode_small_float(tensor.dtype, bits));
    } else {
      static_cast<int8_t*>(into)[i] = static_cast<int8_t>((bits ^ sign_bit) - sign_bit);
    }
  }
  return unpacked;
}

/// Floats round to a packed integer, where they are truncated to any other.
Ints read_rounded(const TensorView& tensor) {
  if (!dtypes::floats.contains(tensor.dtype)) return read_as<int64_t>(tensor);
  std::vector<double> values = read_as<double>(tensor);
  for (double& value : values) value = std::nearbyint(value);
  Ints rounded(values.size());
  narrow<double>(values, DType::int64, rounded.data());
  return rounded;
}

void cast(const KernelCall& call) {
  if (is_text_cast(call.inputs[0].dtype, call.outputs[0].dtype))
    return cast_text(call.inputs[0], call.outputs[0], call.strings);
  const std::string& mode = call.attributes.text("round_mode");
  const PowerRounding rounding = mode == "up"     ? PowerRounding::up
                                 : mode == "down" ? PowerRounding::down
                                                  : PowerRounding::nearest;
  cast_tensor(call.inputs[0], call.outputs[0], call.attributes.flag("saturate"), rounding);
}

Replacement decompose_cast_like(const Operator& op, Builder& b) {
  Attributes attributes = op.attributes();
  attributes.set("to", static_cast<int64_t>(op.input("target_type").dtype()));
  return b.add("Cast", {&op.input("input")}, std::move(attributes));
}

}  // namespace

void cast_tensor(TensorView from, const TensorView& into, bool saturate, PowerRounding rounding) {
  if (from.dtype == into.dtype) {
    std::ranges::copy(from.bytes(), into.bytes().begin());
    return;
  }
  Tensor unpacked;
  if ((small_floats | dtypes::packed).contains(from.dtype)) {
    unpacked = unpack(from);
    from = unpacked.view();
  }
  if (small_floats.contains(into.dtype)) {
    size_t written = 0;
    for (const double value : read_as<double>(from))
      store_bits(into, written++, encode_small_float(into.dtype, value, saturate, rounding));
  } else if (dtypes::packed.contains(into.dtype)) {
    size_t written = 0;
    for (const int64_t value : read_rounded(from)) store_bits(into, written++, value);
  } else if (dtypes::floats.contains(from.dtype)) {
    write_from(read_as<double>(from), into);
  } else if (from.dtype == DType::uint64) {
    write_from(read_as<uint64_t>(from), into);
  } else {
    write_from(read_as<int64_t>(from), into);
  }
}

void define_casts(OpDefs& ops) {
  ops.emplace_back("Cast", "Converts each element to the dtype `to`.")
      .input("input", dtypes::all)
      .output("output", dtypes::all)
      .required_attribute("to", AttributeKind::integer)
      .integer("saturate", 1)
      .choice("round_mode", {"up", "down", "nearest"})
      .output_dtype(cast_dtype)
      .infer(infer_cast)
      .reference(cast);

  ops.emplace_back("CastLike", "Converts each element to the dtype of `target_type`, as Cast does.")
      .since(15)
      .input("input", dtypes::all)
      .input("target_type", dtypes::all)
      .shape_only()
      .output("output", Like{"target_type"})
      .integer("saturate", 1)
      .choice("round_mode", {"up", "down", "nearest"})
      .infer(infer_cast)
      .decompose(decompose_cast_like);
}

}  // namespace firecrest
