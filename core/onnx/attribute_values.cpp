#include "core/onnx/attribute_values.h"

#include "core/base/error.h"
#include "core/onnx/value_types.h"
#include "core/ops/attribute_constants.h"
#include "core/ops/containers.h"

namespace firecrest::onnx {
namespace {

constexpr std::pair<std::string_view, AttributeKind> constant_forms[] = {
    {"value", AttributeKind::tensor},      {"sparse_value", AttributeKind::tensor},
    {"value_int", AttributeKind::integer}, {"value_ints", AttributeKind::integers},
    {"value_float", AttributeKind::real},  {"value_floats", AttributeKind::reals},
    {"value_string", AttributeKind::text}, {"value_strings", AttributeKind::texts},
};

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
    case AttributeType::type:
      if (attribute.strings.size() != 1) break;
      return type_as_attribute(parse_value_type(attribute.strings[0]));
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
