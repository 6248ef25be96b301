// How an Edit records its changes, and checks, announces or undoes them.

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "core/graph/edit.h"
#include "core/graph/inference.h"
#include "core/graph/validation.h"

namespace firecrest {
namespace {

template <typename Visit>
void for_each_user(const Operator& op, Visit visit) {
  for (const Variable* output : op.outputs()) {
    if (!output) continue;
    for (const Use use : output->users()) visit(*use.op);
  }
}

/// The operators and all that depends on them, producers first. A new cycle must pass through a changed
/// operator, so it shows here.
std::vector<Operator*> sorted_downstream(std::vector<Operator*> cone) {
  std::unordered_map<const Operator*, size_t> waiting_for;
  for (const Operator* op : cone) waiting_for[op] = 0;
  for (size_t next = 0; next < cone.size(); ++next) {
    for_each_user(*cone[next], [&](Operator& user) {
      if (!waiting_for.contains(&user)) cone.push_back(&user);
      ++waiting_for[&user];
    });
  }
  std::vector<Operator*> sorted;
  std::ranges::copy_if(cone, std::back_inserter(sorted),
                       [&](const Operator* op) { return waiting_for[op] == 0; });
  for (size_t next = 0; next < sorted.size(); ++next) {
    for_each_user(*sorted[next], [&](Operator& user) {
      if (--waiting_for[&user] == 0) sorted.push_back(&user);
    });
  }
  for (const Operator* op : cone) {
    if (waiting_for[op] > 0)
      fail(ErrorCode::invalid_edit, {"The graph would have a cycle, which ", op->describe(), " depends on."});
  }
  return sorted;
}

std::vector<ValueType> checked_output_types(const Operator& op) {
  try {
    check_outputs(op.def(), op.wanted_outputs());
    return infer_outputs(op, types_of(op.inputs()));
  } catch (const Error& error) {
    op.blame(error, ErrorCode::invalid_edit);
  }
}

}  // namespace

Edit::Edit(Graph& graph) : graph_(graph) { begin(); }
Edit::~Edit() { undo(); }

void Edit::begin() {
  first_new_operator_ = graph_.operator_ids();
  old_links_.clear();
  old_inputs_ = graph_.inputs_;
  old_outputs_ = graph_.outputs_;
  old_types_.clear();
  loosened_.clear();
}

void Edit::unlink(Operator& op) {
  for (size_t index = 0; index < op.inputs_.size(); ++index) {
    if (op.inputs_[index]) Graph::detach(op, index);
  }
  for (Variable* output : op.outputs_) {
    if (output) output->producer_ = nullptr;
  }
}

void Edit::link(Operator& op, Links links) {
  op.inputs_ = std::move(links.inputs);
  op.outputs_ = std::move(links.outputs);
  op.use_positions_.resize(op.inputs_.size());
  for (size_t index = 0; index < op.inputs_.size(); ++index) {
    if (op.inputs_[index]) Graph::attach(op, index, *op.inputs_[index]);
  }
  for (Variable* output : op.outputs_) {
    if (output) output->producer_ = &op;
  }
}

void Edit::relink(Operator& op, Links links) {
  old_links_.try_emplace(op.id(), links_of(op));
  std::ranges::copy_if(op.outputs_, std::back_inserter(loosened_), std::identity());
  unlink(op);
  link(op, std::move(links));
}

void Edit::cover_rewrites() {
  for (const Operator* op : graph_.sorted_operators()) {
    old_links_.try_emplace(op->id(), links_of(*op));
    for (Variable* output : op->outputs_) {
      if (output) old_types_.emplace_back(output, output->type_);
    }
  }
}

void Edit::set_graph_ends(std::vector<Variable*> inputs, std::vector<GraphOutput> outputs) {
  for (Variable* input : graph_.inputs_) input->is_graph_input_ = false;
  for (const GraphOutput& output : graph_.outputs_) output.variable->output_positions_.clear();
  graph_.inputs_ = std::move(inputs);
  graph_.outputs_ = std::move(outputs);
  graph_.input_names_.clear();
  for (Variable* input : graph_.inputs_) {
    input->is_graph_input_ = true;
    graph_.input_names_.insert(input->name());
  }
  for (size_t position = 0; position < graph_.outputs_.size(); ++position)
    graph_.outputs_[position].variable->output_positions_.push_back(position);
}

void Edit::check_nothing_loose_is_read() const {
  const auto check = [](const Variable* value) {
    if (!value || value->producer() || value->constant() || value->is_graph_input() || !value->is_read())
      return;
    fail(ErrorCode::invalid_edit, {"Nothing would produce \"", value->name(), "\", which ",
                                   value->users().empty() ? "is an output of the graph."
                                                          : value->users()[0].op->describe() + " reads."});
  };
  // An earlier edit may have left a value loose, for this one to read.
  std::ranges::for_each(loosened_, check);
  for (const GraphOutput& output : graph_.outputs_) check(output.variable);
  for (const Operator* op : changed_operators()) std::ranges::for_each(op->inputs(), check);
}

std::vector<Operator*> Edit::changed_operators() const {
  std::vector<Operator*> changed;
  for (const auto& [id, links] : old_links_) {
    if (id < first_new_operator_) changed.push_back(&graph_.operator_with_id(id));
  }
  for (size_t id = first_new_operator_; id < graph_.operator_ids(); ++id)
    changed.push_back(&graph_.operator_with_id(id));
  std::erase_if(changed, std::mem_fn(&Operator::is_removed));
  return changed;
}

/// Whether the operator has the links of one that has gone, and gives the same types. That closes no cycle.
bool Edit::only_swaps(const Operator& added) const {
  const auto& [id, old] = *old_links_.begin();
  if (!graph_.operator_with_id(id).is_removed() || old.inputs != added.inputs_ ||
      old.outputs != added.outputs_)
    return false;
  const std::vector<ValueType> types = checked_output_types(added);
  for (size_t index = 0; index < old.outputs.size(); ++index) {
    if (old.outputs[index] && old.outputs[index]->type() != types[index]) return false;
  }
  return true;
}

void Edit::infer_downstream() {
  const std::vector<Operator*> changed = changed_operators();
  // Replacing operators one by one would otherwise walk the whole graph each time.
  if (changed.size() == 1 && !old_links_.empty() && only_swaps(*changed[0])) return;
  std::unordered_set<const Operator*> is_stale(changed.begin(), changed.end());
  for (Operator* op : sorted_downstream(changed)) {
    if (!is_stale.contains(op)) continue;
    std::vector<ValueType> types = checked_output_types(*op);
    for (size_t index = 0; index < op->outputs_.size(); ++index) {
      Variable* output = op->outputs_[index];
      if (!output || output->type_ == types[index]) continue;
      old_types_.emplace_back(output, std::exchange(output->type_, std::move(types[index])));
      for (const Use use : output->users()) is_stale.insert(use.op);
    }
  }
}

void Edit::notify() const {
  for (GraphListener* listener : graph_.listeners_) {
    for (const auto& [id, old] : old_links_) {
      Operator& op = graph_.operator_with_id(id);
      if (op.is_removed()) listener->on_prune(op);
      for (size_t index = 0; !op.is_removed() && index < std::max(old.inputs.size(), op.inputs().size());
           ++index) {
        Variable* was = index < old.inputs.size() ? old.inputs[index] : nullptr;
        if (was != op.optional_input(index))
          listener->on_change_input(op, index, was, op.optional_input(index));
      }
    }
    for (const GraphOutput& old : old_outputs_) {
      if (old.variable->is_graph_output() &&
          graph_.outputs_[old.variable->output_positions_[0]].name == old.name)
        continue;
      const auto now = std::ranges::find(graph_.outputs_, old.name, &GraphOutput::name);
      if (now != graph_.outputs_.end() && now->variable != old.variable)
        listener->on_change_graph_output(now - graph_.outputs_.begin(), *old.variable, *now->variable);
    }
  }
}

void Edit::commit(const std::function<void()>& check) {
  try {
    check_nothing_loose_is_read();
    infer_downstream();
    if (check) check();
  } catch (const Error&) {
    undo();
    throw;
  }
  notify();
  begin();
}

void Edit::undo() {
  // All links are cut before any is restored, since a variable may have gone from one operator to another.
  std::vector<Operator*> added;
  for (Operator* op : changed_operators()) {
    unlink(*op);
    op->removed_ = true;
    --graph_.operator_count_;
  }
  for (size_t id = first_new_operator_; id < graph_.operator_ids(); ++id) {
    Operator& op = graph_.operator_with_id(id);
    // Its own outputs go with it.
    if (const auto old = old_links_.find(id); old != old_links_.end()) op.outputs_ = old->second.outputs;
    for (Variable* output : op.outputs_) {
      if (output) output->producer_ = &op;
    }
    added.push_back(&op);
  }
  for (auto& [id, links] : old_links_) {
    if (id >= first_new_operator_) break;
    Operator& op = graph_.operator_with_id(id);
    link(op, std::move(links));
    op.removed_ = false;
    ++graph_.operator_count_;
  }
  for (auto old = old_types_.rbegin(); old != old_types_.rend(); ++old)
    old->first->type_ = std::move(old->second);
  set_graph_ends(std::move(old_inputs_), std::move(old_outputs_));
  for (GraphListener* listener : graph_.listeners_) {
    for (Operator* op : added) listener->on_prune(*op);
  }
  begin();
}

}  // namespace firecrest
