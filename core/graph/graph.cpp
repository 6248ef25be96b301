#include "core/graph/graph.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/graph/validation.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

std::vector<ValueType> infer_from_graph(const Operator& op) {
  return infer_outputs(op, types_of(op.inputs()));
}

/// Each inference invents new unknowns. Keeping the old dimension instead lets refinement come to rest.
void keep_old_over_unknown(std::optional<Dims>& fresh, const std::optional<Dims>& old) {
  if (!fresh) fresh = old;
  if (!old || old->size() != fresh->size()) return;
  for (size_t axis = 0; axis < old->size(); ++axis) {
    if (!(*fresh)[axis].is_bindable() || (*old)[axis].is_static()) (*fresh)[axis] = (*old)[axis];
  }
}

}  // namespace

Operator* Variable::producer_if(std::string_view op_type) const {
  return producer_ && producer_->is(op_type) ? producer_ : nullptr;
}

std::vector<const ValueType*> types_of(std::span<Variable* const> values) {
  std::vector<const ValueType*> types;
  types.reserve(values.size());
  for (const Variable* value : values) types.push_back(value ? &value->type() : nullptr);
  return types;
}

std::string Operator::describe() const {
  return name_.empty() ? concat({type(), " node"}) : concat({type(), " node \"", name_, "\""});
}

void Operator::blame(const Error& error, ErrorCode code) const {
  fail(code, {describe(), ": ", error.what()});
}

std::vector<bool> Operator::wanted_outputs() const { return {outputs_.begin(), outputs_.end()}; }

std::vector<Graph*> Operator::bodies() const {
  std::vector<Graph*> found;
  for (const auto& [name, value] : attributes_) {
    if (const Body* body = std::get_if<Body>(&value)) found.push_back(body->get());
  }
  return found;
}

GraphListener::GraphListener(Graph& graph) : heard_(graph) { heard_.listeners_.push_back(this); }
GraphListener::~GraphListener() { std::erase(heard_.listeners_, this); }

Graph Graph::make_relative() const {
  Graph relative;
  relative.strings_ = strings_;
  return relative;
}

bool Graph::holds(const Operator& op) const {
  return op.id_ < operators_.size() && operators_[op.id_].get() == &op && !op.removed_;
}

bool Graph::holds(const Variable& value) const {
  return value.id_ < variables_.size() && variables_[value.id_].get() == &value &&
         !(value.producer_ && value.producer_->removed_);
}

Variable& Graph::new_variable(std::string name, ValueType type) {
  Variable& variable = *variables_.emplace_back(std::make_unique<Variable>());
  variable.id_ = variables_.size() - 1;
  variable.name_ = std::move(name);
  variable.type_ = std::move(type);
  return variable;
}

Variable& Graph::add_input(std::string name, ValueType type) {
  if (!input_names_.insert(name).second)
    fail(ErrorCode::invalid_model, {"Two inputs are named \"", name, "\"."});
  Variable& input = *inputs_.emplace_back(&new_variable(std::move(name), std::move(type)));
  input.is_graph_input_ = true;
  return input;
}

Variable& Graph::add_constant(Constant value, std::string name) {
  ValueType type{value.dtype(), to_dims(value.shape())};
  if (type.can_hold_elements()) type.elements = to_dims(read_as<int64_t>(value.load().view()));
  Variable& variable = new_variable(std::move(name), std::move(type));
  variable.constant_ = std::move(value);
  return variable;
}

Operator& Graph::add_operator(const OpDef& def, std::vector<Variable*> inputs, Attributes attributes,
                              const std::vector<bool>& wanted_outputs, std::string name) {
  auto op = std::make_unique<Operator>();
  op->id_ = operators_.size();
  op->def_ = &def;
  op->name_ = std::move(name);
  op->attributes_ = std::move(attributes);
  op->inputs_ = std::move(inputs);
  while (!op->inputs_.empty() && !op->inputs_.back()) op->inputs_.pop_back();
  for (const Variable* input : op->inputs_) {
    if (input && !holds(*input)) {
      fail(ErrorCode::invalid_edit,
           {op->describe(), ": \"", input->name(), "\" is not a value of this graph."});
    }
  }
  // Inference asks which outputs exist, before it is known whether they may be made.
  Variable placeholder;
  for (const bool wanted : wanted_outputs) op->outputs_.push_back(wanted ? &placeholder : nullptr);
  while (!op->outputs_.empty() && !op->outputs_.back()) op->outputs_.pop_back();

  std::vector<ValueType> types;
  try {
    check_outputs(def, wanted_outputs);
    complete_attributes(def, op->attributes_);
    types = infer_from_graph(*op);
  } catch (const Error& error) {
    op->blame(error, error.code());
  }

  for (size_t index = 0; index < op->outputs_.size(); ++index) {
    if (!op->outputs_[index]) continue;
    op->outputs_[index] = &new_variable("", std::move(types[index]));
    op->outputs_[index]->producer_ = op.get();
  }
  op->use_positions_.resize(op->inputs_.size());
  for (size_t index = 0; index < op->inputs_.size(); ++index) {
    if (op->inputs_[index]) attach(*op, index, *op->inputs_[index]);
  }
  ++operator_count_;
  Operator& added = *operators_.emplace_back(std::move(op));
  for (GraphListener* listener : listeners_) listener->on_import(added);
  return added;
}

void Graph::add_output(std::string name, Variable& variable, ValueType declared) {
  if (declared.dtype == DType::undefined) declared = variable.type();
  variable.output_positions_.push_back(outputs_.size());
  outputs_.push_back({std::move(name), &variable, std::move(declared)});
}

void Graph::add_premise(ReshapePremise premise) {
  if (premise.copied_if_zero == 0 || never_equal(premise.size, 0)) return;
  // Layers repeat a few premises, so the latest ones are those worth comparing.
  constexpr size_t compared = 16;
  for (const ReshapePremise& known : premises().last(std::min(premises_.size(), compared))) {
    if (known.size == premise.size && known.copied_if_zero == premise.copied_if_zero) return;
  }
  premises_.push_back(std::move(premise));
}

void Graph::attach(Operator& op, size_t input, Variable& variable) {
  op.inputs_[input] = &variable;
  op.use_positions_[input] = variable.users_.size();
  variable.users_.push_back({&op, input});
}

void Graph::detach(Operator& op, size_t input) {
  std::vector<Use>& users = op.inputs_[input]->users_;
  const Use moved = users.back();
  users[op.use_positions_[input]] = moved;
  moved.op->use_positions_[moved.input] = op.use_positions_[input];
  users.pop_back();
}

std::vector<Operator*> Graph::sorted_operators() const {
  // The search runs on a compact copy of the edges. On a large graph, following the pointers themselves
  // would wait for memory at every step.
  struct Node {
    size_t next_edge;
    size_t end_edge;
    bool is_entered;
  };
  std::vector<Node> nodes;
  std::vector<size_t> producers;
  nodes.reserve(operators_.size());
  for (const auto& op : operators_) {
    const size_t first = producers.size();
    for (const Variable* input : op->removed_ ? std::span<Variable* const>() : op->inputs()) {
      if (input && input->producer_) producers.push_back(input->producer_->id_);
    }
    nodes.push_back({first, producers.size(), op->removed_});
  }

  std::vector<Operator*> sorted;
  // Depth first, on a stack of our own: graphs may be deeper than the call stack.
  std::vector<size_t> path;
  const auto enter = [&](size_t id) {
    if (!std::exchange(nodes[id].is_entered, true)) path.push_back(id);
  };
  const auto visit = [&](size_t root) {
    for (enter(root); !path.empty();) {
      Node& top = nodes[path.back()];
      if (top.next_edge < top.end_edge) {
        enter(producers[top.next_edge++]);
      } else {
        sorted.push_back(operators_[path.back()].get());
        path.pop_back();
      }
    }
  };
  for (const GraphOutput& output : outputs_) {
    if (output.variable->producer_) visit(output.variable->producer_->id_);
  }
  for (size_t id = 0; id < nodes.size(); ++id) visit(id);
  return sorted;
}

void Graph::prune(Operator& op) {
  for (std::vector<Operator*> candidates = {&op}; !candidates.empty();) {
    Operator& candidate = *candidates.back();
    candidates.pop_back();
    const auto is_read = [](const Variable* output) { return output && output->is_read(); };
    if (candidate.removed_ || std::ranges::any_of(candidate.outputs_, is_read)) continue;
    candidate.removed_ = true;
    --operator_count_;
    for (size_t index = 0; index < candidate.inputs_.size(); ++index) {
      const Variable* input = candidate.inputs_[index];
      if (!input) continue;
      detach(candidate, index);
      if (input->producer_) candidates.push_back(input->producer_);
    }
    for (GraphListener* listener : listeners_) listener->on_prune(candidate);
  }
}

void Graph::release_constants() {
  for (const auto& variable : variables_) variable->constant_.reset();
}

bool Graph::refine_types(Operator& op) {
  std::vector<ValueType> types;
  try {
    types = infer_from_graph(op);
  } catch (const Error& error) {
    op.blame(error, error.code());
  }
  bool changed = false;
  for (size_t index = 0; index < op.outputs_.size(); ++index) {
    if (!op.outputs_[index]) continue;
    ValueType& type = op.outputs_[index]->type_;
    keep_old_over_unknown(types[index].shape, type.shape);
    keep_old_over_unknown(types[index].elements, type.elements);
    changed |= std::exchange(type, types[index]) != types[index];
  }
  return changed;
}

}  // namespace firecrest
