#include "core/onnx/attribute_values.h"

#include <cstring>

#include "core/base/error.h"

namespace firecrest::onnx {
namespace {

constexpr std::pair<std::string_view, AttributeKind> constant_forms[] = {
    {"value", AttributeKind::tensor},      {"sparse_value", AttributeKind::tensor},
    {"value_int", AttributeKind::integer}, {"value_ints", AttributeKind::integers},
    {"value_float", AttributeKind::real},  {"value_floats", AttributeKind::reals},
    {"value_string", AttributeKind::text}, {"value_strings", AttributeKind::texts},
};

Constant copy_of(DType dtype, Ints shape, const void* elements) {
  Tensor tensor(dtype, std::move(shape));
  const std::span<std::byte> bytes = tensor.view().bytes();
  if (!bytes.empty()) std::memcpy(bytes.data(), elements, bytes.size());
  return Constant(std::move(tensor));
}

Constant string_constant(Ints shape, std::span<const std::string> texts, StringTable& strings) {
  Tensor tensor(DType::string, std::move(shape));
  uint32_t* handle = tensor.elements<uint32_t>().data();
  for (const std::string& text : texts) *handle++ = strings.intern(text);
  return Constant(std::move(tensor));
}

Constant as_constant(const Attribute& value, StringTable& strings) {
  if (const auto* one = std::get_if<int64_t>(&value)) return copy_of(DType::int64, {}, one);
  if (const auto* one = std::get_if<float>(&value)) return copy_of(DType::float32, {}, one);
  if (const auto* one = std::get_if<std::string>(&value)) return string_constant({}, {one, 1}, strings);
  if (const auto* list = std::get_if<Ints>(&value))
    return copy_of(DType::int64, {std::ssize(*list)}, list->data());
  if (const auto* list = std::get_if<Floats>(&value))
    return copy_of(DType::float32, {std::ssize(*list)}, list->data());
  if (const auto* list = std::get_if<Strings>(&value))
    return string_constant({std::ssize(*list)}, *list, strings);
  return *std::get_if<Constant>(&value);
}

}  // namespace

Attribute read_attribute(const AttributeProto& attribute, const TensorReader& tensors) {
  // Writers that follow proto3 leave out a value that is zero or empty.
  switch (attribute.type) {
    case AttributeType::integer:
      return attribute.ints.empty() ? int64_t{0} : attribute.ints.back();
    case AttributeType::real:
      return attribute.floats.empty() ? 0.0F : attribute.floats.back();
    case AttributeType::text:
      return std::string(attribute.strings.empty() ? "" : attribute.strings.back());
    case AttributeType::integers:
      return attribute.ints;
    case AttributeType::reals:
      return attribute.floats;
    case AttributeType::texts:
      return Strings(attribute.strings.begin(), attribute.strings.end());
    case AttributeType::tensor:
      if (attribute.tensors.size() != 1) break;
      return tensors.read(attribute.tensors[0]);
    case AttributeType::sparse_tensor:
      if (attribute.tensors.size() != 2) break;
      return tensors.read_sparse(attribute.tensors[0], attribute.tensors[1], attribute.ints);
    default:
      break;
  }
  fail(ErrorCode::invalid_model, {"The attribute \"", attribute.name, "\" holds no number, text or tensor."});
}

Constant constant_node_value(const Attributes& attributes, StringTable& strings) {
  if (attributes.end() - attributes.begin() == 1) {
    const auto& [name, value] = *attributes.begin();
    for (const auto& [form, kind] : constant_forms) {
      if (name == form && kind_of(value) == kind) return as_constant(value, strings);
    }
  }
  fail(ErrorCode::invalid_model,
       {"It needs exactly one attribute, of the kind that its name says: ",
        join(constant_forms, ", ", [](const auto& form) { return form.first; }), "."});
}

}  // namespace firecrest::onnx
