#include "tests/support/plan_checker.h"

#include <map>
#include <set>

namespace firecrest::test {
namespace {

const Variable& owner_of(const Variable& value) {
  const Variable* owner = &value;
  while (owner->producer() && owner->producer()->def().is_view) owner = &owner->producer()->input(0);
  return *owner;
}

std::string label(const Variable& value) { return concat({"value ", value.id(), " \"", value.name(), "\""}); }

void require(bool holds, std::initializer_list<Text> otherwise) {
  if (!holds) fail(ErrorCode::internal, otherwise);
}

class Rehearsal {
 public:
  Rehearsal(const Graph& graph, const Plan& plan) : graph_(graph), plan_(plan) {}

  void play() {
    check_order();
    for (const Variable* input : graph_.inputs()) write_for_good(*input);
    size_t start = 0;
    for (const size_t end : plan_.segment_ends) {
      const std::span segment = std::span(plan_.order).subspan(start, end - start);
      for (const PlannedOperator& planned : segment) bind(*planned.op, planned.role);
      for (const PlannedOperator& planned : segment) {
        if (planned.role == Role::step) run(*planned.op);
      }
      start = end;
    }
    require(start == plan_.order.size(), {"The segments leave operators out."});
    for (const GraphOutput& output : graph_.outputs()) read(*output.variable, "The caller");
  }

 private:
  void check_order() const {
    std::set<const Operator*> done;
    for (const PlannedOperator& planned : plan_.order) {
      for (const Variable* input : planned.op->inputs()) {
        require(!input || !input->producer() || done.contains(input->producer()),
                {planned.op->describe(), " comes before its input's producer."});
      }
      require((planned.role == Role::view) == planned.op->def().is_view, {"A role is wrong."});
      done.insert(planned.op);
    }
    require(done.size() == graph_.operator_count() && done.size() == plan_.order.size(),
            {"Not every operator is planned once."});
  }

  /// All of a segment is bound before any of its steps runs.
  void bind(const Operator& op, Role role) {
    for (size_t index = 0; index < op.inputs().size(); ++index) {
      if (!op.inputs()[index]) continue;
      const Variable& input = op.input(index);
      const Need need = op.def().input_port(index).need;
      if (need == Need::data_for_shape || (need == Need::data && role == Role::shape_arithmetic))
        read(input, op.describe());
      const Operator* producer = input.producer();
      require(!producer || !producer->def().has_shapes_from_running || has_run_.contains(producer),
              {op.describe(), " is bound before the shape of ", label(input), " is known."});
    }
    for (const Variable* output : op.outputs()) {
      if (output && role == Role::shape_arithmetic) write_for_good(*output);
    }
  }

  void run(const Operator& op) {
    std::vector<size_t> data_inputs;
    for (size_t index = 0; index < op.inputs().size(); ++index) {
      if (!op.inputs()[index] || op.def().input_port(index).need == Need::shape_only) continue;
      read(op.input(index), op.describe());
      data_inputs.push_back(index);
    }
    std::set<size_t> written;
    for (const Variable* output : op.outputs()) {
      if (!output) continue;
      require(written.insert(slot(*output)).second, {op.describe(), " writes two results into one slot."});
      std::vector<size_t> overwritten;
      for (const size_t index : data_inputs) {
        if (slot(op.input(index)) == slot(*output)) overwritten.push_back(index);
      }
      require(overwritten.empty() || (output == op.outputs()[0] && may_overwrite(op, overwritten)),
              {op.describe(), " overwrites an input that it still reads."});
      write(*output);
    }
    has_run_.insert(&op);
  }

  static bool may_overwrite(const Operator& op, const std::vector<size_t>& inputs) {
    return std::ranges::any_of(inputs, [&](size_t victim) {
      const Variable& value = op.input(victim);
      const auto is_tolerated = [&](size_t other) {
        const Sharing allowed = op.def().tolerated_sharing(victim, other);
        return other == victim || allowed == Sharing::overlap ||
               (allowed == Sharing::same_value && op.input(other).shape() == value.shape());
      };
      return op.def().input_port(victim).is_destroyable && value.dtype() == op.output().dtype() &&
             value.shape() && value.shape() == op.output().shape() &&
             std::ranges::all_of(inputs, is_tolerated);
    });
  }

  size_t slot(const Variable& value) const { return plan_.slots[owner_of(value).id()]; }

  void read(const Variable& value, const std::string& reader) {
    const Variable& owner = owner_of(value);
    require(&plan_.root_of(value) == &owner, {label(value), " has the wrong root."});
    const bool is_there = owner.constant() ? slot(owner) == Plan::no_slot : holders_[slot(owner)] == &owner;
    require(is_there, {reader, " reads ", label(value), ", which is overwritten or not yet written."});
  }

  void write(const Variable& value) {
    require(slot(value) < plan_.slot_count, {label(value), " has no slot."});
    require(!lasting_.contains(slot(value)), {label(value), " overwrites a feed or shape arithmetic."});
    holders_[slot(value)] = &value;
  }

  /// Shape arithmetic is not computed again in the next run, so no earlier step may use its slot either.
  void write_for_good(const Variable& value) {
    require(!holders_[slot(value)], {label(value), " must have a slot of its own."});
    write(value);
    lasting_.insert(slot(value));
  }

  const Graph& graph_;
  const Plan& plan_;
  std::map<size_t, const Variable*> holders_;
  std::set<size_t> lasting_;
  std::set<const Operator*> has_run_;
};

}  // namespace

testing::AssertionResult is_safe(const Graph& graph, const Plan& plan) {
  try {
    Rehearsal(graph, plan).play();
  } catch (const Error& error) {
    return testing::AssertionFailure() << error.what();
  }
  return testing::AssertionSuccess();
}

}  // namespace firecrest::test
