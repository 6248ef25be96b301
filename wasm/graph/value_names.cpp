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
  set_name(value, name);
  if (holder && holder != &value) give_free_name(*holder);
}

void ValueNames::update() {
  for (; named_count_ < graph_.variable_ids(); ++named_count_) {
    Variable& value = graph_.variable_with_id(named_count_);
    if (!holds(value)) continue;
    const Variable* holder = holder_of(value.name());
    if (value.is_graph_input() || (!value.name().empty() && (!holder || holder == &value))) {
      claim(value, std::string(value.name()));
    } else {
      give_free_name(value);
    }
  }
}

void ValueNames::remove(Variable& value) {
  removed_.emplace(&value, value.name());
  // The core's own searches by name would still find it.
  value.rename("");
}

void ValueNames::check_holds(const Variable& value) const {
  if (const auto found = removed_.find(&value); found != removed_.end())
    fail(ErrorCode::invalid_edit,
         {"\"", found->second, "\" has been removed, by a rewrite or a failed edit."});
  if (!graph_.holds(value)) {
    fail(ErrorCode::invalid_edit,
         {"\"", value.name(), "\" has been removed, with its ", value.producer()->describe(), "."});
  }
}

void ValueNames::remember() {
  update();
  remembered_count_ = named_count_;
  former_names_.clear();
}

void ValueNames::restore() {
  for (size_t id = remembered_count_; id < graph_.variable_ids(); ++id) {
    if (Variable& value = graph_.variable_with_id(id); holds(value)) remove(value);
  }
  for (; !former_names_.empty(); former_names_.pop_back()) {
    const auto& [value, name] = former_names_.back();
    if (value->id() >= remembered_count_) continue;
    value->rename(name);
    holders_[name] = value;
  }
  // A replacement may have taken over the name of a value that is now back.
  for (size_t id = 0; id < remembered_count_; ++id) {
    if (Variable& value = graph_.variable_with_id(id); holds(value)) holders_[value.name()] = &value;
  }
}

void ValueNames::set_name(Variable& value, const std::string& name) {
  former_names_.emplace_back(&value, value.name());
  value.rename(name);
  holders_[name] = &value;
}

Variable* ValueNames::holder_of(const std::string& name) const {
  const auto found = holders_.find(name);
  if (found == holders_.end()) return nullptr;
  return holds(*found->second) && found->second->name() == name ? found->second : nullptr;
}

void ValueNames::give_free_name(Variable& value) {
  std::string name = value.name();
  if (name.empty()) name = value.producer() ? value.producer()->def().name : "constant";
  do {
    name = concat({name, "_", value.id()});
  } while (holder_of(name));
  set_name(value, name);
}

}  // namespace firecrest::editing
