#include <algorithm>

#include "core/graph/copy.h"
#include "core/ops/body_fitting.h"
#include "core/passes/driver.h"
#include "core/passes/premises.h"
#include "core/passes/rules.h"
#include "core/passes/symbols_in_use.h"

namespace firecrest::rules {
namespace {

/// By position, whether each item stays.
using Kept = std::vector<bool>;

std::vector<const Variable*> results_of(const Graph& body) {
  std::vector<const Variable*> results;
  for (const GraphOutput& output : body.outputs()) results.push_back(output.variable);
  return results;
}

std::vector<ValueType> input_types_of(const Graph& body) {
  std::vector<ValueType> types;
  for (const Variable* input : body.inputs()) types.push_back(input->type());
  return types;
}

/// Builds an operator like a given one, whose bodies have fewer inputs or outputs, or other input types.
class Rebuilder {
 public:
  explicit Rebuilder(const Operator& op)
      : layout(op), inputs(layout.body_inputs(), true), outputs(op.outputs().size(), true), op_(op) {}

  /// An input that does not stay must be a constant outside, which moves in, or else be unused.
  Body copy(const Graph& body, std::span<const ValueType> types) const {
    Body copy = std::make_shared<Graph>(body.make_relative());
    std::vector<StandIn> stand_ins;
    for (size_t index = 0; index < inputs.size(); ++index) {
      const Variable* input = body.inputs()[index];
      if (inputs[index]) {
        stand_ins.push_back({input, &copy->add_input(input->name(), types[index])});
      } else if (const Constant* constant = op_.input(layout.source_of(index)).constant()) {
        stand_ins.push_back({input, &copy->add_constant(*constant, input->name())});
      }
    }
    const std::vector<Variable*> results = copy_operators(body, stand_ins, results_of(body), *copy);
    for (size_t index = 0; index < results.size(); ++index) {
      if (index >= layout.conditions && !outputs[index - layout.conditions]) continue;
      copy->add_output(body.outputs()[index].name, *results[index], body.outputs()[index].declared);
    }
    // What only a dropped result needed may have been the ground for a size that others use.
    const PremiseKeeper keeper(*copy);
    remove_dead_code(*copy);
    return copy;
  }

  /// `make` gives the new body for each old one. An output that does not stay must be unread.
  Replacement replace(const std::function<Body(const Graph&)>& make, Builder& b) const {
    Attributes attributes = op_.attributes();
    for (const auto& [name, value] : op_.attributes()) {
      if (const Body* body = std::get_if<Body>(&value)) attributes.set(name, make(**body));
      if (name.starts_with("scan_output_"))
        attributes.set(name, for_kept_stacks(op_.attributes().ints(name)));
    }
    std::vector<Variable*> operands;
    for (size_t index = 0; index < op_.inputs().size(); ++index) {
      if (index < layout.controls || inputs[index - layout.source_of(0)])
        operands.push_back(op_.inputs()[index]);
    }
    attributes.set("captures", static_cast<int64_t>(layout.captures) - std::ranges::count(inputs, false));
    const Kept wanted(std::ranges::count(outputs, true), true);
    const Operator& added = b.graph().add_operator(op_.def(), operands, attributes, wanted, op_.name());
    std::vector<Variable*> results;
    size_t next = 0;
    for (const bool stays : outputs)
      results.push_back(stays ? &added.output(next++) : &op_.output(results.size()));
    return results;
  }

  Replacement replace(Builder& b) const {
    return replace([&](const Graph& body) { return copy(body, input_types_of(body)); }, b);
  }

  const FlowLayout layout;
  /// Of the bodies. Only captures may go.
  Kept inputs;
  /// Of the operator. Carried values stay.
  Kept outputs;

 private:
  Ints for_kept_stacks(const Ints& values) const {
    Ints kept;
    for (size_t index = 0; index < values.size(); ++index) {
      if (outputs[layout.carried + index]) kept.push_back(values[index]);
    }
    return kept;
  }

  const Operator& op_;
};

/// The rewrite, unless it shows that a body cannot run as it would then stand, which it may never have to.
Replacement if_possible(const std::function<Replacement()>& rewrite) {
  try {
    return rewrite();
  } catch (const Error& error) {
    if (!may_never_arise(error) && error.code() != ErrorCode::invalid_edit) throw;
    return no_change;
  }
}

Dims symbols_in_use(const Graph& graph) {
  Dims symbols;
  for (const Operator* op : graph.sorted_operators()) add_symbols_of(*op, symbols);
  add_symbols_of_premises(graph, symbols);
  return symbols;
}

}  // namespace

// An If whose condition is known is the branch that it takes.
Replacement inline_taken_branch(const Operator& op, Builder& b) {
  const std::optional<bool> condition = op.is("If") ? known_condition(op.input(0).type()) : std::nullopt;
  if (!condition) return no_change;
  const Graph& branch = *op.attributes().graph(*condition ? "then_branch" : "else_branch");
  std::vector<StandIn> stand_ins;
  for (const Variable* input : branch.inputs()) stand_ins.push_back({input, &op.input(1 + stand_ins.size())});
  return if_possible([&] { return copy_operators(branch, stand_ins, results_of(branch), b.graph()); });
}

// A captured constant moves into the bodies, where it can be folded and packed.
Replacement move_constants_into_bodies(const Operator& op, Builder& b) {
  if (op.bodies().empty()) return no_change;
  Rebuilder rebuilder(op);
  for (size_t index = rebuilder.layout.first_capture(); index < rebuilder.inputs.size(); ++index)
    rebuilder.inputs[index] = !op.input(rebuilder.layout.source_of(index)).constant();
  if (std::ranges::count(rebuilder.inputs, false) == 0) return no_change;
  return if_possible([&] { return rebuilder.replace(b); });
}

// Bodies learn the ranks and integer sizes that have become known around them.
Replacement specialize_bodies(const Operator& op, Builder& b) {
  if (op.bodies().empty()) return no_change;
  const Rebuilder rebuilder(op);
  const std::vector<ValueType> entry = entry_types(rebuilder.layout, op.inputs());
  const auto tell_more = [](std::span<const ValueType> types, const Graph& body) {
    return !std::ranges::equal(types, input_types_of(body), std::not_fn(says_more));
  };
  if (std::ranges::none_of(op.bodies(), [&](const Graph* body) { return tell_more(entry, *body); }))
    return no_change;

  return if_possible([&] {
    bool has_learned = false;
    const auto specialize = [&](const Graph& body) {
      const std::vector<ValueType> present = input_types_of(body);
      const Body fitted = fit_body(rebuilder.layout, entry, present, [&](std::span<const ValueType> types) {
        return tell_more(types, body) ? rebuilder.copy(body, types) : nullptr;
      });
      has_learned |= fitted != nullptr;
      return fitted ? fitted : rebuilder.copy(body, present);
    };
    const Replacement replacement = rebuilder.replace(specialize, b);
    return has_learned ? replacement : no_change;
  });
}

// Results of an If, and stacked results of a Loop or Scan, that nothing reads are not computed.
Replacement drop_unread_results(const Operator& op, Builder& b) {
  if (op.bodies().empty() || std::ranges::none_of(op.outputs(), &Variable::is_read)) return no_change;
  Rebuilder rebuilder(op);
  for (size_t index = rebuilder.layout.carried; index < op.outputs().size(); ++index)
    rebuilder.outputs[index] = op.output(index).is_read();
  if (std::ranges::count(rebuilder.outputs, false) == 0) return no_change;
  return if_possible([&] { return rebuilder.replace(b); });
}

// A value that no body uses is not captured, so it need not be computed or kept.
Replacement drop_unused_captures(const Operator& op, Builder& b) {
  if (op.bodies().empty()) return no_change;
  Rebuilder rebuilder(op);
  const size_t first = rebuilder.layout.first_capture();
  rebuilder.inputs.resize(first);
  rebuilder.inputs.resize(rebuilder.layout.body_inputs(), false);
  for (const Graph* body : op.bodies()) {
    const Dims symbols = symbols_in_use(*body);
    for (size_t index = first; index < rebuilder.inputs.size(); ++index) {
      const Variable& input = *body->inputs()[index];
      const Dims sizes = input.shape().value_or(Dims());
      if (input.is_read() || std::ranges::find_first_of(sizes, symbols) != sizes.end())
        rebuilder.inputs[index] = true;
    }
  }
  if (std::ranges::count(rebuilder.inputs, false) == 0) return no_change;
  return if_possible([&] { return rebuilder.replace(b); });
}

}  // namespace firecrest::rules
