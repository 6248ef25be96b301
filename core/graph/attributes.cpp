#include "core/graph/attributes.h"

#include <array>

#include "core/base/error.h"

namespace firecrest {

std::string_view kind_name(AttributeKind kind) {
  static constexpr std::array<std::string_view, std::variant_size_v<Attribute>> names = {
      "int", "float", "string", "ints", "floats", "strings", "tensor", "dimensions", "graph"};
  return names[static_cast<size_t>(kind)];
}

Attributes::Attributes(std::initializer_list<Entry> entries) {
  for (const auto& [name, value] : entries) set(name, value);
}

const Attribute* Attributes::find(std::string_view name) const {
  for (const auto& [key, value] : entries_) {
    if (key == name) return &value;
  }
  return nullptr;
}

Attributes& Attributes::set(std::string_view name, Attribute value) {
  Entry entry(name, std::move(value));
  erase(entry.first).entries_.push_back(std::move(entry));
  return *this;
}

Attributes& Attributes::erase(std::string_view name) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
  return *this;
}

template <AttributeKind Kind>
const auto& Attributes::get(std::string_view name) const {
  const Attribute* value = find(name);
  if (!value || kind_of(*value) != Kind) {
    fail(ErrorCode::invalid_model,
         {"The attribute \"", name, "\" is ", value ? kind_name(kind_of(*value)) : "missing", "; expected ",
          kind_name(Kind), "."});
  }
  return *std::get_if<static_cast<size_t>(Kind)>(value);
}

int64_t Attributes::integer(std::string_view name) const { return get<AttributeKind::integer>(name); }
float Attributes::real(std::string_view name) const { return get<AttributeKind::real>(name); }
const std::string& Attributes::text(std::string_view name) const { return get<AttributeKind::text>(name); }
const Ints& Attributes::ints(std::string_view name) const { return get<AttributeKind::integers>(name); }
const Floats& Attributes::reals(std::string_view name) const { return get<AttributeKind::reals>(name); }
const Strings& Attributes::texts(std::string_view name) const { return get<AttributeKind::texts>(name); }
const Constant& Attributes::tensor(std::string_view name) const { return get<AttributeKind::tensor>(name); }
const Dims& Attributes::dims(std::string_view name) const { return get<AttributeKind::dims>(name); }
const Body& Attributes::graph(std::string_view name) const { return get<AttributeKind::graph>(name); }

}  // namespace firecrest
