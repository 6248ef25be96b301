#include "core/runtime/program.h"

namespace firecrest {

Program::Program(Preparation::Outcome prepared, AliasMode aliasing)
    : graph_(std::move(prepared.graph)), plan_(make_plan(graph_, aliasing)), values_(graph_, plan_) {
  operators_.reserve(plan_.order.size());
  for (const PlannedOperator& planned : plan_.order) {
    std::unique_ptr<Step> step = std::move(prepared.steps[planned.op->id()]);
    operators_.emplace_back(planned, planned.role == Role::step ? std::move(step) : nullptr,
                            graph_.strings());
  }
  prepared.steps.clear();
  place_constants();
  graph_.release_constants();
}

void Program::place_constants() {
  const auto place = [&](const Variable* value, bool is_absorbed, bool is_read) {
    if (!value || !value->constant()) return;
    values_.set_shape(*value, value->constant()->shape());
    if (is_absorbed) {
      weight_bytes_ += byte_size(value->dtype(), value->constant()->shape());
    } else if (is_read) {
      weight_bytes_ += values_.load_constant(*value);
    }
  };
  for (const BoundOperator& bound : operators_) {
    for (size_t index = 0; index < bound.op().inputs().size(); ++index) {
      place(bound.op().inputs()[index], bound.has_absorbed(index), reads_data(bound.op(), index));
    }
  }
  for (const GraphOutput& output : graph_.outputs()) place(output.variable, false, true);
}

}  // namespace firecrest
