#include "core/passes/driver.h"

#include <algorithm>

#include "core/passes/graph_totals.h"
#include "core/passes/premises.h"

namespace firecrest {
namespace {

class Driver final : private GraphListener {
 public:
  Driver(Graph& graph, RewriteCount& count)
      : GraphListener(graph), graph_(graph), count_(count), premise_keeper_(graph) {
    const std::vector<Operator*> sorted = graph.sorted_operators();
    for (auto op = sorted.rbegin(); op != sorted.rend(); ++op) enqueue(**op);
  }

  size_t run(std::span<const Rule> rules) {
    // Far more than any real graph takes, so that rules which undo each other give an error and not a hang.
    // Bodies count, since a rule may bring their operators into the graph.
    const size_t budget = 1000 + 100 * static_cast<size_t>(count_operators(graph_));
    size_t rewrites = 0;
    while (!worklist_.empty() && !count_.is_spent()) {
      Operator& op = *worklist_.back();
      worklist_.pop_back();
      is_queued_[op.id()] = false;
      if (op.is_removed()) continue;
      if (rewrites > budget)
        fail(ErrorCode::invalid_edit, {"Rewriting does not come to an end at ", op.describe(), "."});
      // A replacement upstream may have told more about the inputs, such as a folded shape.
      if (rewrites > 0 && Graph::refine_types(op)) enqueue_users(op.outputs());
      rewrites += std::ranges::any_of(rules, [&](const Rule& rule) { return try_rule(rule, op); }) ? 1 : 0;
    }
    return rewrites;
  }

 private:
  void on_change_input(Operator& op, size_t /*input*/, Variable* /*old*/, Variable* /*now*/) override {
    enqueue(op);
  }

  /// The worklist is a stack that starts with producers on top, and an operator that is waiting keeps its
  /// place. So each is mostly visited once, after its inputs have settled.
  void enqueue(Operator& op) {
    is_queued_.resize(graph_.operator_ids());
    if (is_queued_[op.id()]) return;
    is_queued_[op.id()] = true;
    worklist_.push_back(&op);
  }

  void enqueue_users(std::span<Variable* const> values) {
    for (const Variable* value : values) {
      if (!value) continue;
      for (const Use use : value->users()) enqueue(*use.op);
    }
  }

  bool try_rule(const Rule& rule, Operator& op) {
    const size_t first_new = graph_.operator_ids();
    Builder builder(graph_, op.name());
    const Replacement replacement = rule.apply(op, builder);
    const bool applies =
        !replacement.outputs.empty() &&
        (rule.swallowed == Swallowed::may_stay || !swallows_escaping_value(op, replacement, first_new));
    if (applies) {
      graph_.replace_outputs(op, replacement.outputs);
      graph_.prune(op);
      if (++count_.done == count_.limit) count_.last = concat({rule.name, " at ", op.describe()});
    }
    for (size_t id = graph_.operator_ids(); id-- > first_new;) {
      Operator& added = graph_.operator_with_id(id);
      graph_.prune(added);
      if (!added.is_removed()) enqueue(added);
    }
    return applies;
  }

  /// The swallowed operators are those between `root` and the values that its replacement reads.
  bool swallows_escaping_value(const Operator& root, const Replacement& replacement, size_t first_new) const {
    const auto is_kept = [&](const Variable& value) {
      for (size_t id = first_new; id < graph_.operator_ids(); ++id) {
        const auto inputs = graph_.operator_with_id(id).inputs();
        if (std::ranges::find(inputs, &value) != inputs.end()) return true;
      }
      return std::ranges::find(replacement.outputs, &value) != replacement.outputs.end();
    };
    std::vector<const Operator*> swallowed = {&root};
    const auto is_swallowed = [&](const Operator* op) {
      return std::ranges::find(swallowed, op) != swallowed.end();
    };
    for (size_t index = 0; index < swallowed.size(); ++index) {
      for (const Variable* input : swallowed[index]->inputs()) {
        if (!input || !input->producer() || is_kept(*input) || is_swallowed(input->producer())) continue;
        swallowed.push_back(input->producer());
      }
    }
    for (const Operator* op : std::span(swallowed).subspan(1)) {
      for (const Variable* output : op->outputs()) {
        if (!output) continue;
        if (output->is_graph_output()) return true;
        if (!std::ranges::all_of(output->users(), [&](Use use) { return is_swallowed(use.op); })) return true;
      }
    }
    return false;
  }

  Graph& graph_;
  RewriteCount& count_;
  PremiseKeeper premise_keeper_;
  std::vector<Operator*> worklist_;
  /// By operator id.
  std::vector<bool> is_queued_;
};

}  // namespace

size_t rewrite(Graph& graph, std::span<const Rule> rules) {
  RewriteCount count;
  return rewrite(graph, rules, count);
}

size_t rewrite(Graph& graph, std::span<const Rule> rules, RewriteCount& count) {
  const size_t rewrites = Driver(graph, count).run(rules);
#ifndef NDEBUG
  if (rewrites > 0) verify(graph);
#endif
  return rewrites;
}

void remove_dead_code(Graph& graph) {
  for (size_t id = 0; id < graph.operator_ids(); ++id) graph.prune(graph.operator_with_id(id));
}

}  // namespace firecrest
