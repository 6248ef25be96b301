#include <algorithm>
#include <utility>

#include "core/graph/graph.h"

namespace firecrest {
namespace {

/// How many operators upstream of a replaced value are taken as known to be harmless. A rule's result reads
/// nothing further off, so its search for a cycle ends at once, however large the graph.
constexpr size_t nearby_operators = 64;

bool may_be_equal(const Dims& a, const Dims& b) {
  return std::ranges::equal(a, b, [](Dim left, Dim right) { return !never_equal(left, right); });
}

}  // namespace

void check_replaceable(const Variable& old, const Variable& replacement) {
  const ValueType& was = old.type();
  const ValueType& is = replacement.type();
  if (was.dtype != is.dtype || was.is_sequence != is.is_sequence || was.is_optional != is.is_optional ||
      was.key_dtype != is.key_dtype || (was.shape && is.shape && !may_be_equal(*was.shape, *is.shape))) {
    fail(ErrorCode::invalid_edit,
         {"\"", old.name(), "\" is ", was.to_string(), ", so ", is.to_string(), " cannot replace it."});
  }
  if (was.order != is.order && was.order != AxisOrder::unspecified && is.order != AxisOrder::unspecified) {
    fail(ErrorCode::invalid_edit,
         {"\"", old.name(), "\" cannot be replaced by a value of another axis order."});
  }
}

void Graph::check_replacements(std::span<Variable* const> old,
                               std::span<Variable* const> replacements) const {
  ++searches_;
  std::vector<const Operator*> found;
  const auto visit = [&](const Variable* value) {
    const Operator* op = value ? value->producer_ : nullptr;
    if (op && std::exchange(op->last_search_, searches_) != searches_) found.push_back(op);
  };
  // Even with the producer itself marked, a path to it shows, since it leads through one of `old`.
  std::ranges::for_each(old, visit);
  const Operator* producer = found.empty() ? nullptr : found[0];
  for (size_t next = 0; next < std::min(found.size(), nearby_operators); ++next)
    std::ranges::for_each(found[next]->inputs_, visit);
  found.clear();

  const auto follow = [&](const Variable* value) {
    if (value && (old.size() == 1 ? value == old[0] : value->producer_ == producer)) {
      fail(ErrorCode::invalid_edit,
           {"The replacement of \"", value->name(), "\" depends on it, so the graph would have a cycle."});
    }
    visit(value);
  };
  for (size_t index = 0; index < old.size(); ++index) {
    if (!old[index]) continue;
    const Variable* replacement = index < replacements.size() ? replacements[index] : nullptr;
    if (!replacement || !holds(*replacement) || !holds(*old[index])) {
      fail(ErrorCode::invalid_edit,
           {"\"", old[index]->name(), "\" and its replacement must be values of this graph."});
    }
    if (replacement == old[index]) continue;
    check_replaceable(*old[index], *replacement);
    follow(replacement);
  }
  while (!found.empty()) {
    const Operator* op = found.back();
    found.pop_back();
    std::ranges::for_each(op->inputs_, follow);
  }
}

void Graph::move_uses(Variable& old, Variable& replacement) {
  if (&old == &replacement) return;
  if (replacement.name_.empty()) replacement.name_ = old.name_;
  for (const Use use : std::exchange(old.users_, {})) {
    attach(*use.op, use.input, replacement);
    for (GraphListener* listener : listeners_)
      listener->on_change_input(*use.op, use.input, &old, &replacement);
  }
  for (const size_t position : std::exchange(old.output_positions_, {})) {
    outputs_[position].variable = &replacement;
    replacement.output_positions_.push_back(position);
    for (GraphListener* listener : listeners_) listener->on_change_graph_output(position, old, replacement);
  }
}

void Graph::replace_all_uses(Variable& old, Variable& replacement) {
  Variable* const pair[] = {&old, &replacement};
  check_replacements(std::span(pair).first(1), std::span(pair).last(1));
  move_uses(old, replacement);
}

void Graph::replace_outputs(const Operator& op, std::span<Variable* const> replacements) {
  check_replacements(op.outputs_, replacements);
  for (size_t index = 0; index < op.outputs_.size(); ++index) {
    if (op.outputs_[index]) move_uses(*op.outputs_[index], *replacements[index]);
  }
}

}  // namespace firecrest
