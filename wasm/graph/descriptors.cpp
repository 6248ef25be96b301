#include "wasm/graph/descriptors.h"

#include "core/ops/registry.h"
#include "core/passes/near_names.h"
#include "wasm/graph/conversions.h"
#include "wasm/graph/custom_operators.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

val describe_port(const Port& port) {
  static constexpr std::string_view arities[] = {"required", "optional", "variadic", "mixed"};
  val dtypes = val::array();
  for (int number = 1; number <= static_cast<int>(DType::int2); ++number) {
    const auto dtype = static_cast<DType>(number);
    if (port.dtypes.contains(dtype)) dtypes.call<val>("push", to_js(dtype_name(dtype)));
  }
  return object_of({{"name", to_js(port.name)},
                    {"arity", to_js(arities[static_cast<size_t>(port.arity)])},
                    {"dtypes", dtypes},
                    {"like", port.dtype_of_input < 0 ? val::null() : val(port.dtype_of_input)}});
}

val describe_attribute(const AttributeDef& attribute) {
  return object_of({{"name", to_js(attribute.name)},
                    {"kind", kind_to_js(attribute.kind)},
                    {"required", val(attribute.required)},
                    {"choices", to_js_array(attribute.choices)}});
}

}  // namespace

const OpDef& definition_of(const val& type) {
  if (type.isNumber()) return *custom_operators()[type.as<size_t>()];
  const std::string wanted = text_of(type);
  std::vector<std::string_view> types;
  for (const OpDef& def : all_operators()) {
    if (def.type == wanted) return def;
    types.push_back(def.type);
  }
  fail(ErrorCode::invalid_edit, {"There is no operator \"", wanted, "\". ", suggest_names(wanted, types)});
}

val describe_definition(const OpDef& def) {
  return object_of({{"type", to_js(def.type)},
                    {"domain", to_js(def.domain)},
                    {"description", to_js(def.description)},
                    {"inputs", array_of(def.inputs, describe_port)},
                    {"outputs", array_of(def.outputs, describe_port)},
                    {"attributes", array_of(def.attributes, describe_attribute)},
                    {"takesContainers", val(def.takes_containers)}});
}

}  // namespace firecrest::editing
