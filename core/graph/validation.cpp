#include "core/graph/validation.h"

#include <algorithm>

#include "core/graph/inference.h"

namespace firecrest {
namespace {

void check_count(const std::vector<Port>& ports, size_t count, std::string_view what) {
  if (count > ports.size() && (ports.empty() || !ports.back().repeats())) {
    reject({"It has ", count, " ", what, "; expected at most ", ports.size(), "."});
  }
}

/// A mixed list may be empty, but has no gaps.
bool may_be_absent(const Port& port, bool is_gap) {
  return port.arity == Arity::optional || (port.arity == Arity::mixed && !is_gap);
}

void check_attribute(const AttributeDef& def, const Attribute& value) {
  if (kind_of(value) != def.kind) {
    reject({"The attribute \"", def.name, "\" is ", kind_name(kind_of(value)), "; expected ",
            kind_name(def.kind), "."});
  }
  if (def.choices.empty()) return;
  const std::string& text = *std::get_if<std::string>(&value);
  if (std::ranges::find(def.choices, text) == def.choices.end()) {
    reject({"The attribute \"", def.name, "\" is \"", text, "\"; expected one of ",
            join(def.choices, ", ", [](std::string_view choice) { return choice; }), "."});
  }
}

void check_rank(const Port& port, const ValueType& type) {
  if (!type.shape || (type.shape->size() >= port.min_rank && type.shape->size() <= port.max_rank)) return;
  const bool too_low = type.shape->size() < port.min_rank;
  reject({"Input \"", port.name, "\" is ", type.to_string(), "; expected a rank of ",
          port.min_rank == port.max_rank ? ""
          : too_low                      ? "at least "
                                         : "at most ",
          too_low ? port.min_rank : port.max_rank, "."});
}

}  // namespace

void complete_attributes(const OpDef& def, Attributes& attributes) {
  for (const auto& [name, value] : attributes) {
    const auto known = std::ranges::find(def.attributes, name, &AttributeDef::name);
    if (known == def.attributes.end())
      reject({"The attribute \"", name, "\" is not one of ", def.name, "'s."});
    check_attribute(*known, value);
  }
  for (const AttributeDef& attribute : def.attributes) {
    if (attributes.has(attribute.name)) continue;
    if (attribute.required) reject({"The attribute \"", attribute.name, "\" is missing."});
    if (attribute.fallback) attributes.set(attribute.name, *attribute.fallback);
  }
}

void check_inputs(const OpDef& def, std::span<const ValueType* const> inputs) {
  check_count(def.inputs, inputs.size(), "inputs");
  for (size_t index = 0; index < std::max(inputs.size(), def.inputs.size()); ++index) {
    const Port& port = def.input_port(index);
    if (index >= inputs.size() || !inputs[index]) {
      if (!may_be_absent(port, index < inputs.size())) reject({"Input \"", port.name, "\" is missing."});
      continue;
    }
    const ValueType& type = *inputs[index];
    if (!type.is_tensor() && !def.takes_containers) {
      reject({"Input \"", port.name, "\" is ", type.to_string(), "; expected a tensor."});
    }
    if (!port.dtypes.contains(type.dtype)) {
      fail(ErrorCode::unsupported_model,
           {"Input \"", port.name, "\" is ", dtype_name(type.dtype), "; expected ",
            port.dtypes.only() ? "" : "one of ", port.dtypes.to_string(), "."});
    }
    const size_t model =
        port.dtype_of_input >= 0 ? port.dtype_of_input : std::min(index, def.inputs.size() - 1);
    if (port.arity != Arity::mixed && inputs[model] && inputs[model]->dtype != type.dtype) {
      reject({"Input \"", port.name, "\" is ", dtype_name(type.dtype), "; expected ",
              dtype_name(inputs[model]->dtype), ", like \"", def.inputs[model].name, "\"."});
    }
    check_rank(port, type);
  }
}

void check_outputs(const OpDef& def, const std::vector<bool>& wanted) {
  check_count(def.outputs, wanted.size(), "outputs");
  for (size_t index = 0; index < std::max(wanted.size(), def.outputs.size()); ++index) {
    const Port& port = def.output_port(index);
    const bool may_be_unwanted = port.arity == Arity::optional || port.arity == Arity::mixed;
    if (!may_be_unwanted && (index >= wanted.size() || !wanted[index])) {
      reject({"Output \"", port.name, "\" is missing."});
    }
  }
}

}  // namespace firecrest
