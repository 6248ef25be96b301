#include "core/ops/encoders.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/kernels/element_bits.h"
#include "core/ops/attribute_constants.h"
#include "core/ops/key_index.h"
#include "core/ops/ml_common.h"
#include "core/ops/same_shape.h"

namespace firecrest {
namespace {

constexpr DTypeSet label_dtypes = feature_dtypes | DType::int16 | DType::string;

const Attribute& key_list(const OpDef& def, const Attributes& attributes) {
  if (def.name == "OneHotEncoder") return only_list(attributes, {"cats_int64s", "cats_strings"});
  return only_list(attributes, {"keys_int64s", "keys_floats", "keys_strings", "keys_tensor"});
}

void check_key_dtype(DType input, DType keys) {
  if (input != keys)
    reject({"The input is ", dtype_name(input), ", but the keys are ", dtype_name(keys), "."});
}

/// The last position of the element among the keys, by looking at each.
std::optional<size_t> search(const TensorView& keys, const TensorView& x, size_t index,
                             const StringTable& strings) {
  int64_t rooms[2] = {};
  const std::string_view wanted = key_at(x, index, strings, rooms[0]);
  for (size_t position = keys.count(); position-- > 0;) {
    if (key_at(keys, position, strings, rooms[1]) == wanted) return position;
  }
  return std::nullopt;
}

void infer_label_encoder(Inference& in) {
  const Attribute& keys = key_list(in.def(), in.attributes());
  const size_t values = length_of(encoder_values(in.attributes()));
  check_key_dtype(in.dtype(0), dtype_in(keys));
  if (length_of(keys) != values) reject({"It has ", length_of(keys), " keys and ", values, " values."});
  in.set_shape(in.shape(0));
}

DType label_dtype(const Operator& op, size_t /*output*/) {
  const DType dtype = dtype_in(encoder_values(op.attributes()));
  const Attribute fallback = encoder_default(op.attributes());
  if (dtype_in(fallback) != dtype || length_of(fallback) != 1)
    reject({"The attribute \"default_tensor\" must hold one ", dtype_name(dtype), "."});
  return dtype;
}

void encode_labels(const KernelCall& call) {
  const Tensor keys = encoder_keys(call);
  const Tensor values = as_constant(encoder_values(call.attributes), call.strings).load();
  const Tensor fallback = as_constant(encoder_default(call.attributes), call.strings).load();
  for (size_t index = 0; index < call.inputs[0].count(); ++index) {
    const std::optional<size_t> found = search(keys.view(), call.inputs[0], index, call.strings);
    store_bits(call.outputs[0], index, load_bits((found ? values : fallback).view(), found.value_or(0)));
  }
}

void infer_one_hot(Inference& in) {
  const Attribute& keys = key_list(in.def(), in.attributes());
  check_key_dtype(in.dtype(0) == DType::string ? DType::string : DType::int64, dtype_in(keys));
  Dims shape = in.shape(0);
  shape.emplace_back(static_cast<int64_t>(length_of(keys)));
  in.set_shape(shape);
}

void encode_one_hot(const KernelCall& call) {
  const Tensor keys = encoder_keys(call);
  const Tensor x = make_tensor(keys.dtype(), {static_cast<int64_t>(call.inputs[0].count())},
                               read_as<int64_t>(call.inputs[0]));
  const std::span<float> y = call.outputs[0].elements<float>();
  std::ranges::fill(y, 0);
  for (size_t index = 0; index < x.view().count(); ++index) {
    const std::optional<size_t> found = search(keys.view(), x.view(), index, call.strings);
    if (found) y[index * keys.view().count() + *found] = 1;
    if (!found && !call.attributes.flag("zeros")) reject_unknown_category(index);
  }
}

Replacement decompose_category_mapper(const Operator& op, Builder& b) {
  const Attributes& own = op.attributes();
  const bool reads_texts = op.input(0).dtype() == DType::string;
  const char* fallback = reads_texts ? "default_int64" : "default_string";
  return b.add("LabelEncoder", {&op.input(0)},
               {{reads_texts ? "keys_strings" : "values_strings", own.texts("cats_strings")},
                {reads_texts ? "values_int64s" : "keys_int64s", own.ints("cats_int64s")},
                {fallback, *own.find(fallback)}});
}

}  // namespace

Tensor encoder_keys(const KernelCall& call) {
  return as_constant(key_list(call.def, call.attributes), call.strings).load();
}

const Attribute& encoder_values(const Attributes& attributes) {
  return only_list(attributes, {"values_int64s", "values_floats", "values_strings", "values_tensor"});
}

Attribute encoder_default(const Attributes& attributes) {
  if (const Attribute* given = attributes.find("default_tensor")) return *given;
  const DType dtype = dtype_in(encoder_values(attributes));
  if (dtype == DType::string) return Strings{attributes.text("default_string")};
  if (dtypes::floats.contains(dtype))
    return Constant(make_tensor<double>(dtype, {}, {attributes.real("default_float")}));
  if (!label_dtypes.contains(dtype)) reject({"Its values cannot be ", dtype_name(dtype), "."});
  return Constant(make_tensor<int64_t>(dtype, {}, {attributes.integer("default_int64")}));
}

void reject_unknown_category(size_t index) {
  reject({"Element ", index, " of its input is none of the categories, and \"zeros\" is 0."});
}

void define_encoders(OpDefs& ops) {
  OpDef& encoder = define_ml(ops, "LabelEncoder", "Looks each element up in a table.");
  with_attributes(encoder, AttributeKind::integers, {"keys_int64s", "values_int64s"});
  with_attributes(encoder, AttributeKind::reals, {"keys_floats", "values_floats"});
  with_attributes(encoder, AttributeKind::texts, {"keys_strings", "values_strings"});
  with_attributes(encoder, AttributeKind::tensor, {"keys_tensor", "values_tensor", "default_tensor"})
      .input("X", label_dtypes)
      .output("Y", label_dtypes)
      .integer("default_int64", -1)
      .real("default_float", -0.0F)
      .text("default_string", "_Unused")
      .output_dtype(label_dtype)
      .infer(infer_label_encoder)
      .reference(encode_labels);

  define_ml(ops, "CategoryMapper", "Turns strings into integers, or integers into strings, by a table.")
      .input("X", DType::int64 | DType::string)
      .output("Y", DType::int64 | DType::string)
      .required_attribute("cats_int64s", AttributeKind::integers)
      .required_attribute("cats_strings", AttributeKind::texts)
      .integer("default_int64", -1)
      .text("default_string", "_Unused")
      .output_dtype([](const Operator& op, size_t) {
        return op.input(0).dtype() == DType::string ? DType::int64 : DType::string;
      })
      .infer(infer_same_shape)
      .decompose(decompose_category_mapper);

  define_ml(ops, "OneHotEncoder", "For each element, a row with a 1 at its category.")
      .input("X", feature_dtypes | DType::string)
      .output("Y", DType::float32)
      .optional_attribute("cats_int64s", AttributeKind::integers)
      .optional_attribute("cats_strings", AttributeKind::texts)
      .integer("zeros", 1)
      .infer(infer_one_hot)
      .reference(encode_one_hot);
}

}  // namespace firecrest
