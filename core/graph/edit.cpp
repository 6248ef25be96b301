#include "core/graph/edit.h"

#include <algorithm>

#include "core/graph/copy.h"

namespace firecrest {
namespace {

using Variables = std::vector<Variable*>;

[[noreturn]] void refuse(std::initializer_list<Text> why) { fail(ErrorCode::invalid_edit, why); }

/// The inputs of an operator, or its outputs.
struct Side {
  void append(size_t port, Variable& value) const {
    const size_t position = ports[port].repeats() ? std::max(values.size(), port) : port;
    if (position >= values.size()) values.resize(position + 1);
    if (values[position])
      refuse({op.describe(), " already has an ", noun, " named \"", ports[port].name, "\"."});
    values[position] = &value;
  }

  void remove(size_t position) const {
    at(position) = nullptr;
    if (position + 1 >= ports.size() && ports.back().repeats())
      values.erase(values.begin() + static_cast<ptrdiff_t>(position));
    while (!values.empty() && !values.back()) values.pop_back();
  }

  void replace(size_t position, Variable& value, Replacing replacing) const {
    if (replacing == Replacing::same_type) check_replaceable(*at(position), value);
    at(position) = &value;
  }

  Variable*& at(size_t position) const {
    if (position >= values.size() || !values[position])
      refuse({op.describe(), " has no ", noun, " ", position, "."});
    return values[position];
  }

  const Operator& op;
  std::string_view noun;
  const std::vector<Port>& ports;
  Variables& values;
};

Side input_side(const Operator& op, Variables& values) { return {op, "input", op.def().inputs, values}; }
Side output_side(const Operator& op, Variables& values) { return {op, "output", op.def().outputs, values}; }

}  // namespace

void Edit::check_held(const Variable& value) const {
  if (!graph_.holds(value))
    refuse({"\"", value.name(), "\" is not a value of this graph, or has been removed."});
}

void Edit::check_loose(const Variable& value) const {
  check_held(value);
  if (!value.producer() && !value.constant() && !value.is_graph_input()) return;
  refuse({"\"", value.name(), "\" cannot have a second producer: it is ",
          value.producer()   ? concat({"the output of ", value.producer()->describe()})
          : value.constant() ? "a constant"
                             : "an input of the graph",
          "."});
}

Edit::Links Edit::links_of(const Operator& op) const {
  if (!graph_.holds(op)) refuse({op.describe(), " is not in this graph, or has been removed."});
  return {op.inputs_, op.outputs_};
}

Variable& Edit::add_variable(std::string name, ValueType type) {
  Variable& variable = graph_.new_variable(std::move(name), std::move(type));
  loosened_.push_back(&variable);
  return variable;
}

void Edit::append_input(Operator& op, std::string_view port, Variable& value) {
  Links links = links_of(op);
  check_held(value);
  input_side(op, links.inputs).append(op.def().input_index(port), value);
  relink(op, std::move(links));
}

void Edit::remove_input(Operator& op, size_t input) {
  Links links = links_of(op);
  input_side(op, links.inputs).remove(input);
  relink(op, std::move(links));
}

void Edit::replace_input(Operator& op, size_t input, Variable& value, Replacing replacing) {
  Links links = links_of(op);
  check_held(value);
  input_side(op, links.inputs).replace(input, value, replacing);
  relink(op, std::move(links));
}

void Edit::append_output(Operator& op, std::string_view port, Variable& value) {
  Links links = links_of(op);
  check_loose(value);
  output_side(op, links.outputs).append(op.def().output_index(port), value);
  relink(op, std::move(links));
}

void Edit::remove_output(Operator& op, size_t output) {
  Links links = links_of(op);
  output_side(op, links.outputs).remove(output);
  relink(op, std::move(links));
}

void Edit::replace_output(Operator& op, size_t output, Variable& value, Replacing replacing) {
  Links links = links_of(op);
  check_loose(value);
  output_side(op, links.outputs).replace(output, value, replacing);
  relink(op, std::move(links));
}

void Edit::detach(Operator& op) {
  relink(op, links_of(op));
  // Like a pruned operator, it still names what it had.
  unlink(op);
  op.removed_ = true;
  --graph_.operator_count_;
}

Operator& Edit::replace_operator(Operator& old, const OpDef& def, Attributes attributes,
                                 Replacing replacing) {
  const Links links = links_of(old);
  Operator* added = nullptr;
  try {
    added = &graph_.add_operator(def, links.inputs, std::move(attributes), old.wanted_outputs(), old.name());
    for (size_t index = 0; index < links.outputs.size() && replacing == Replacing::same_type; ++index) {
      if (links.outputs[index]) check_replaceable(*links.outputs[index], added->output(index));
    }
  } catch (const Error& error) {
    if (added) detach(*added);
    refuse({error.what()});
  }
  detach(old);
  relink(*added, links);
  return *added;
}

Operator& Edit::copy_operator(const Operator& op) {
  return graph_.add_operator(op.def(), links_of(op).inputs, with_copied_bodies(op.attributes()),
                             op.wanted_outputs(), op.name());
}

void Edit::replace_all_uses(Variable& old, Variable& replacement, Replacing replacing) {
  check_held(old);
  check_held(replacement);
  if (&old == &replacement) return;
  if (replacing == Replacing::same_type) check_replaceable(old, replacement);
  while (!old.users().empty()) {
    Operator& user = *old.users().back().op;
    Links links = links_of(user);
    std::ranges::replace(links.inputs, &old, &replacement);
    relink(user, std::move(links));
  }
  if (!old.is_graph_output()) return;
  std::vector<GraphOutput> outputs = graph_.outputs_;
  for (const size_t position : old.output_positions_) outputs[position].variable = &replacement;
  set_graph_ends(graph_.inputs_, std::move(outputs));
}

void Edit::add_graph_output(std::string name, Variable& value) {
  check_held(value);
  if (std::ranges::find(graph_.outputs_, name, &GraphOutput::name) != graph_.outputs_.end())
    refuse({"The graph already has an output named \"", name, "\"."});
  graph_.add_output(std::move(name), value);
}

void Edit::remove_graph_output(std::string_view name) {
  std::vector<GraphOutput> outputs = graph_.outputs_;
  if (std::erase_if(outputs, [&](const GraphOutput& output) { return output.name == name; }) == 0)
    refuse({"The graph has no output named \"", name, "\"."});
  set_graph_ends(graph_.inputs_, std::move(outputs));
}

void Edit::remove_graph_input(Variable& input) {
  Variables inputs = graph_.inputs_;
  if (std::erase(inputs, &input) == 0) refuse({"\"", input.name(), "\" is not an input of this graph."});
  set_graph_ends(std::move(inputs), graph_.outputs_);
  loosened_.push_back(&input);
}

}  // namespace firecrest
