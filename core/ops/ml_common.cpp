#include "core/ops/ml_common.h"

#include <functional>

#include "core/base/convert.h"
#include "core/ops/attribute_constants.h"

namespace firecrest {

OpDef& define_ml(OpDefs& ops, std::string_view type, std::string_view description) {
  return ops.emplace_back(type, description).in_domain(ml_domain);
}

OpDef& with_attributes(OpDef& def, AttributeKind kind, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) def.optional_attribute(name, kind);
  return def;
}

OpDef& define_predictor(OpDefs& ops, std::string_view type, std::string_view description) {
  return define_ml(ops, type, description)
      .input("X", feature_dtypes)
      .rank(1, 2)
      .choice("post_transform", {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"});
}

OpDef& define_classifier(OpDefs& ops, std::string_view type, std::string_view description,
                         std::string_view integer_labels) {
  return define_predictor(ops, type, description)
      .output("Y", DType::int64 | DType::string)
      .output("Z", DType::float32)
      .optional_attribute(integer_labels, AttributeKind::integers)
      .optional_attribute("classlabels_strings", AttributeKind::texts)
      .output_dtype([](const Operator& op, size_t) { return dtype_in(class_labels(op.attributes())); });
}

IntSpan ints_in(const Attributes& attributes, std::string_view name) {
  return attributes.has(name) ? IntSpan(attributes.ints(name)) : IntSpan();
}

std::span<const float> reals_in(const Attributes& attributes, std::string_view name) {
  return attributes.has(name) ? std::span(attributes.reals(name)) : std::span<const float>();
}

std::span<const std::string> texts_in(const Attributes& attributes, std::string_view name) {
  return attributes.has(name) ? std::span(attributes.texts(name)) : std::span<const std::string>();
}

std::vector<double> numbers_in(const Attributes& attributes, std::string_view name) {
  const auto* tensor = std::get_if<Constant>(attributes.find(name));
  if (!tensor) tensor = std::get_if<Constant>(attributes.find(concat({name, "_as_tensor"})));
  if (!tensor) {
    const std::span<const float> list = reals_in(attributes, name);
    return {list.begin(), list.end()};
  }
  if (!dtypes::numbers.contains(tensor->dtype()))
    reject({"The attribute \"", name, "\" is ", dtype_name(tensor->dtype()), "; expected numbers."});
  return read_as<double>(tensor->load().view());
}

size_t length_of(const Attribute& list) {
  if (const auto* ints = std::get_if<Ints>(&list)) return ints->size();
  if (const auto* reals = std::get_if<Floats>(&list)) return reals->size();
  if (const auto* texts = std::get_if<Strings>(&list)) return texts->size();
  return static_cast<size_t>(std::get_if<Constant>(&list)->count());
}

DType dtype_in(const Attribute& list) {
  if (const auto* tensor = std::get_if<Constant>(&list)) return tensor->dtype();
  if (kind_of(list) == AttributeKind::integers) return DType::int64;
  return kind_of(list) == AttributeKind::reals ? DType::float32 : DType::string;
}

const Attribute& only_list(const Attributes& attributes, std::initializer_list<std::string_view> names) {
  const Attribute* found = nullptr;
  int count = 0;
  for (const std::string_view name : names) {
    const Attribute* list = attributes.find(name);
    if (!list || length_of(*list) == 0) continue;
    found = list;
    ++count;
  }
  if (count != 1)
    reject({"Exactly one of the attributes ", join(names, ", ", std::identity()), " must have items."});
  return *found;
}

const Attribute& class_labels(const Attributes& attributes) {
  return only_list(attributes,
                   {attributes.has("classlabels_ints") ? "classlabels_ints" : "classlabels_int64s",
                    "classlabels_strings"});
}

void check_length(std::string_view attribute, size_t length, size_t expected) {
  if (length != expected)
    reject({"The attribute \"", attribute, "\" has ", length, " entries; expected ", expected, "."});
}

Variable& list_constant(const Attribute& list, Builder& b) {
  return b.constant(as_constant(list, b.graph().strings()));
}

Dim sample_count(const Inference& in) { return in.shape(0).size() == 1 ? 1 : in.shape(0)[0]; }

size_t sample_count(const TensorView& x) { return x.rank() == 1 ? 1 : static_cast<size_t>(x.shape[0]); }

void check_feature_count(const Inference& in, size_t expected) {
  unify(in.shape(0).back(), static_cast<int64_t>(expected), "The features of the input and of the model");
}

}  // namespace firecrest
