#include "core/plan/aliasing.h"

#include <algorithm>
#include <utility>

namespace firecrest {
namespace {

/// The edges that searches for cycles may follow, for each operator of the graph. Once they are used up the
/// analysis goes on in the fast mode, so its time is near-linear whatever the graph.
constexpr int64_t search_budget_per_operator = 64;
/// One hopeless search must not use up the budget of all others.
constexpr int64_t max_search_edges = 4096;

using Operators = std::vector<const Operator*>;

class AliasAnalysis {
 public:
  AliasAnalysis(const Graph& graph, Plan& plan)
      : plan_(plan),
        roots_(graph.variable_ids()),
        positions_(graph.operator_ids()),
        last_search_(graph.operator_ids()) {
    for (size_t position = 0; position < plan.order.size(); ++position) {
      const Operator& op = *plan.order[position].op;
      positions_[op.id()] = position;
      for (size_t index = 0; index < op.inputs().size(); ++index) {
        if (reads_bytes(op, index)) root(op.input(index)).readers.push_back(&op);
      }
      // Constants and feeds have no producer, and shape arithmetic is kept from run to run.
      for (const Variable* output : op.outputs()) {
        if (output && plan.order[position].role == Role::step) root(*output).is_destructible = true;
      }
    }
    for (const GraphOutput& output : graph.outputs()) root(*output.variable).is_destructible = false;
  }

  /// Steps that are the last readers as it is. They come first, since they cost nothing.
  void grant_without_reordering() {
    for (PlannedOperator& planned : plan_.order) {
      for (size_t index = 0; index < planned.op->inputs().size(); ++index) {
        if (planned.op->optional_input(index) && is_last_reader(*planned.op, index) &&
            may_destroy(planned, index))
          grant(*planned.op, index);
      }
    }
  }

  bool grant_with_reordering() {
    bool has_reordered = false;
    budget_ = search_budget_per_operator * std::ssize(plan_.order);
    for (const PlannedOperator& candidate : std::vector(plan_.order)) {
      const Operator& op = *candidate.op;
      for (size_t index = 0; index < op.inputs().size() && budget_ > 0; ++index) {
        if (!may_destroy(planned(op), index) || !move_readers_before(op, root(op.input(index)))) continue;
        grant(op, index);
        has_reordered = true;
      }
    }
    return has_reordered;
  }

 private:
  struct Root {
    /// Of the root or any of its views, in the order that the plan began with.
    Operators readers;
    const Operator* destroyer = nullptr;
    bool is_destructible = false;
  };

  Root& root(const Variable& value) { return roots_[plan_.root_of(value).id()]; }
  size_t position(const Operator& op) const { return positions_[op.id()]; }
  PlannedOperator& planned(const Operator& op) { return plan_.order[position(op)]; }

  bool is_last_reader(const Operator& op, size_t input) {
    const Operators& readers = root(op.input(input)).readers;
    return !readers.empty() && readers.back() == &op;
  }

  /// All conditions but the order.
  bool may_destroy(const PlannedOperator& planned, size_t input) {
    const Operator& op = *planned.op;
    if (planned.role != Role::step || planned.destroyed || !reads_bytes(op, input)) return false;
    if (!op.def().input_port(input).is_destroyable || !op.outputs()[0]) return false;
    const Variable& victim = op.input(input);
    if (!root(victim).is_destructible || root(victim).destroyer) return false;
    if (!victim.shape() || victim.shape() != op.output().shape() || victim.dtype() != op.output().dtype())
      return false;
    for (size_t other = 0; other < op.inputs().size(); ++other) {
      if (other == input || !reads_bytes(op, other) || &root(op.input(other)) != &root(victim)) continue;
      const Sharing sharing =
          op.input(other).shape() == victim.shape() ? Sharing::same_value : Sharing::overlap;
      if (op.def().tolerated_sharing(input, other) < sharing) return false;
    }
    return true;
  }

  void grant(const Operator& op, size_t input) {
    root(op.input(input)).destroyer = &op;
    planned(op).destroyed = &plan_.root_of(op.input(input));
  }

  bool spend() {
    --budget_;
    return --edges_left_ > 0;
  }

  /// Calls `visit` with what must run after the operator, for as long as it returns true.
  template <typename Visit>
  bool all_successors(const Operator& op, Visit visit) {
    for (const Variable* output : op.outputs()) {
      if (output && !std::ranges::all_of(output->users(), [&](Use use) { return visit(use.op); }))
        return false;
    }
    for (size_t index = 0; index < op.inputs().size(); ++index) {
      if (reads_bytes(op, index) && !visit(root(op.input(index)).destroyer)) return false;
    }
    return true;
  }

  template <typename Visit>
  bool all_predecessors(const Operator& op, Visit visit) {
    const Variable* destroyed = planned(op).destroyed;
    return std::ranges::all_of(op.inputs(),
                               [&](const Variable* input) { return !input || visit(input->producer()); }) &&
           (!destroyed || std::ranges::all_of(root(*destroyed).readers, visit));
  }

  /// Pearce and Kelly's update of a topological order: only what lies between the destroyer and the last
  /// reader, and is tied to either, moves. False, with nothing moved, where a reader needs the destroyer's
  /// result, so that the new orderings would close a cycle.
  bool move_readers_before(const Operator& destroyer, const Root& victim) {
    edges_left_ = max_search_edges;
    Operators found;
    const auto is_new = [&](const Operator* op) {
      return std::exchange(last_search_[op->id()], search_) != search_;
    };

    ++search_;
    const auto look_back = [&](const Operator* op) {
      if (op && position(*op) > position(destroyer) && is_new(op)) found.push_back(op);
      return op != &destroyer && spend();
    };
    size_t last = 0;
    for (const Operator* reader : victim.readers) {
      if (reader != &destroyer && !look_back(reader)) return false;
      last = std::max(last, position(*reader));
    }
    for (size_t next = 0; next < found.size(); ++next) {
      if (!all_predecessors(*found[next], look_back)) return false;
    }

    const size_t moving_up = found.size();
    const auto look_ahead = [&](const Operator* op) {
      if (op && position(*op) < last && is_new(op)) found.push_back(op);
      return spend();
    };
    look_ahead(&destroyer);
    for (size_t next = moving_up; next < found.size(); ++next) {
      if (!all_successors(*found[next], look_ahead)) return false;
    }
    exchange_places(found, moving_up);
    return true;
  }

  /// Gives the first `moving_up` operators the earliest of all their places, each group keeping its order.
  void exchange_places(const Operators& operators, size_t moving_up) {
    std::vector<size_t> from;
    for (const Operator* op : operators) from.push_back(position(*op));
    std::vector<size_t> to = from;
    std::ranges::sort(to);
    std::ranges::sort(std::span(from).first(moving_up));
    std::ranges::sort(std::span(from).subspan(moving_up));
    std::vector<PlannedOperator> moved;
    moved.reserve(from.size());
    for (const size_t place : from) moved.push_back(plan_.order[place]);
    for (size_t index = 0; index < moved.size(); ++index) {
      plan_.order[to[index]] = moved[index];
      positions_[moved[index].op->id()] = to[index];
    }
  }

  Plan& plan_;
  /// By variable id.
  std::vector<Root> roots_;
  /// By operator id.
  std::vector<size_t> positions_;
  std::vector<size_t> last_search_;
  size_t search_ = 0;
  int64_t budget_ = 0;
  int64_t edges_left_ = 0;
};

}  // namespace

bool choose_destroyers(const Graph& graph, Plan& plan, AliasMode mode) {
  if (mode == AliasMode::none) return false;
  AliasAnalysis analysis(graph, plan);
  analysis.grant_without_reordering();
  return mode == AliasMode::full && analysis.grant_with_reordering();
}

}  // namespace firecrest
