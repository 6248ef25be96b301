#include "core/passes/cut.h"

#include <algorithm>
#include <unordered_map>

#include "core/graph/copy.h"
#include "core/passes/near_names.h"
#include "core/passes/symbols_in_use.h"

namespace firecrest {
namespace {

class NamedValues {
 public:
  explicit NamedValues(const Graph& graph) {
    // The first of a name stays. An output's name is the one that users know, whatever its variable's is.
    for (const GraphOutput& output : graph.outputs()) values_.emplace(output.name, output);
    for (size_t id = 0; id < graph.variable_ids(); ++id) {
      Variable& value = graph.variable_with_id(id);
      if (!value.name().empty() && graph.holds(value))
        values_.emplace(value.name(), GraphOutput{value.name(), &value});
    }
  }

  std::vector<GraphOutput> find(const Strings& names) const {
    std::vector<GraphOutput> found;
    for (const std::string& name : names) {
      const auto entry = values_.find(name);
      if (entry == values_.end()) refuse(name);
      if (std::ranges::count(names, name) > 1)
        fail(ErrorCode::invalid_edit, {"The value \"", name, "\" is named twice."});
      found.push_back(entry->second);
    }
    return found;
  }

 private:
  [[noreturn]] void refuse(const std::string& name) const {
    std::vector<std::string_view> names;
    names.reserve(values_.size());
    for (const auto& entry : values_) names.push_back(entry.first);
    fail(ErrorCode::invalid_edit, {"The model has no value \"", name, "\". ", suggest_names(name, names)});
  }

  std::unordered_map<std::string_view, GraphOutput> values_;
};

/// What the outputs depend on, as far back as the new inputs.
struct Dependencies {
  Dependencies(const Graph& graph, std::span<const GraphOutput> inputs, std::span<const GraphOutput> outputs)
      : is_read(graph.variable_ids()) {
    std::vector<bool> is_given(graph.variable_ids());
    for (const GraphOutput& input : inputs) is_given[input.variable->id()] = true;
    for (const GraphOutput& output : outputs) is_read[output.variable->id()] = true;
    const auto is_computed = [&](const Variable* value) {
      return value && is_read[value->id()] && !is_given[value->id()];
    };
    const std::vector<Operator*> sorted = graph.sorted_operators();
    for (auto op = sorted.rbegin(); op != sorted.rend(); ++op) {
      if (std::ranges::any_of((*op)->outputs(), is_computed)) add(**op);
    }
    add_symbols_of_premises(graph, symbols);
  }

  void add(const Operator& op) {
    for (const Variable* input : op.inputs()) {
      if (input) is_read[input->id()] = true;
    }
    add_symbols_of(op, symbols);
  }

  /// Tells whether the value's shape has a symbol that no earlier one has supplied.
  bool supply_symbols(const Variable& value) {
    size_t supplied = 0;
    for (const Dim size : value.shape().value_or(Dims{})) supplied += std::erase(symbols, size);
    return supplied > 0;
  }

  /// By variable id.
  std::vector<bool> is_read;
  /// Those that a run evaluates, and that no input has supplied yet.
  Dims symbols;
};

/// All that inference knew beyond dtype and fixed sizes came from operators that are cut off.
ValueType type_as_input(const GraphOutput& value) {
  ValueType type = value.variable->type();
  type.elements.reset();
  type.order = AxisOrder::unspecified;
  for (size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
    Dim& size = (*type.shape)[axis];
    if (size.is_static()) continue;
    size = Dim::symbol(size.kind() == DimKind::symbol ? size.to_string() : concat({value.name, "_", axis}));
  }
  return type;
}

}  // namespace

Graph cut_graph(const Graph& graph, const Cut& cut) {
  const NamedValues values(graph);
  const std::vector<GraphOutput> inputs = values.find(cut.inputs);
  std::vector<GraphOutput> outputs = values.find(cut.outputs);
  if (outputs.empty()) outputs.assign(graph.outputs().begin(), graph.outputs().end());
  Dependencies needed(graph, inputs, outputs);

  Graph part = graph.make_relative();
  std::vector<StandIn> stand_ins;
  for (const GraphOutput& input : inputs) {
    // Clearing the mark keeps an input of the original from being added again below.
    const bool is_read = needed.is_read[input.variable->id()];
    needed.is_read[input.variable->id()] = false;
    if (!needed.supply_symbols(*input.variable) && !is_read) {
      fail(ErrorCode::invalid_edit,
           {"No output depends on \"", input.name, "\" after the cut, so it cannot be an input."});
    }
    stand_ins.push_back({input.variable, &part.add_input(input.name, type_as_input(input))});
  }
  for (const Variable* input : graph.inputs()) {
    if (needed.supply_symbols(*input) || needed.is_read[input->id()])
      stand_ins.push_back({input, &part.add_input(input->name(), input->type())});
  }

  std::vector<const Variable*> results;
  results.reserve(outputs.size());
  for (const GraphOutput& output : outputs) results.push_back(output.variable);
  const std::vector<Variable*> copies = copy_operators(graph, stand_ins, results, part);
  for (size_t index = 0; index < outputs.size(); ++index)
    part.add_output(outputs[index].name, *copies[index], outputs[index].declared);
  return part;
}

}  // namespace firecrest
