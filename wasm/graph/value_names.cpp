#include "wasm/graph/value_names.h"

#include <algorithm>

#include "core/passes/near_names.h"

namespace firecrest::editing {

const std::string& ValueNames::of(Variable& value) {
  update();
  if (value.is_graph_input()) return value.name();
  const std::span<const GraphOutput> outputs = graph_.outputs();
  if (value.is_graph_output()) return std::ranges::find(outputs, &value, &GraphOutput::variable)->name;
  while (std::ranges::find(outputs, value.name(), &GraphOutput::name) != outputs.end()) give_free_name(value);
  return value.name();
}

Variable& ValueNames::find(const std::string& name) {
  update();
  const auto output = std::ranges::find(graph_.outputs(), name, &GraphOutput::name);
  if (output != graph_.outputs().end()) return *output->variable;
  if (Variable* holder = holder_of(name)) return *holder;
  std::vector<std::string_view> names;
  for (const auto& [known, value] : holders_) {
    if (holder_of(known)) names.push_back(known);
  }
  std::ranges::sort(names);
  fail(ErrorCode::invalid_edit, {"The graph has no value \"", name, "\". ", suggest_names(name, names)});
}

void ValueNames::claim(Variable& value, const std::string& name) {
  Variable* holder = holder_of(name);
  value.rename(name);
  holders_[name] = &value;
  if (holder && holder != &value) give_free_name(*holder);
}

void ValueNames::update() {
  for (; named_count_ < graph_.variable_ids(); ++named_count_) {
    Variable& value = graph_.variable_with_id(named_count_);
    if (!graph_.holds(value)) continue;
    const Variable* holder = holder_of(value.name());
    // A value that a rewrite has left unread has handed its name on.
    const bool is_free = !holder || holder == &value || (!holder->is_read() && !holder->is_graph_input());
    if (value.is_graph_input() || (is_free && !value.name().empty())) {
      claim(value, std::string(value.name()));
    } else {
      give_free_name(value);
    }
  }
}

Variable* ValueNames::holder_of(const std::string& name) const {
  const auto found = holders_.find(name);
  if (found == holders_.end()) return nullptr;
  return graph_.holds(*found->second) && found->second->name() == name ? found->second : nullptr;
}

void ValueNames::give_free_name(Variable& value) {
  std::string name = value.name();
  if (name.empty()) name = value.producer() ? value.producer()->def().name : "constant";
  do {
    name = concat({name, "_", value.id()});
  } while (holder_of(name));
  value.rename(name);
  holders_[name] = &value;
}

}  // namespace firecrest::editing
