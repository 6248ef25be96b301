#include "core/runtime/program.h"

#include "core/passes/driver.h"
#include "core/passes/pipeline.h"

namespace firecrest {
namespace {

/// Gives every operator a way to run: a tuned step, its reference kernel, or else its decomposition.
std::vector<std::unique_ptr<Step>> choose_steps(Graph& graph, Backend* backend, bool optimize) {
  remove_dead_code(graph);
  if (optimize) optimize_graph(graph);
  if (backend && backend->prefers_channels_last()) convert_to_channels_last(graph);

  std::vector<std::unique_ptr<Step>> steps;
  const auto choose = [&](const Operator& op, Builder& b) -> Replacement {
    steps.resize(graph.operator_ids());
    std::unique_ptr<Step>& step = steps[op.id()];
    try {
      if (backend && !step) step = backend->make_step(op);
    } catch (const Error& error) {
      op.blame(error, error.code());
    }
    if (step || op.def().reference_kernel || !op.def().decomposition) return no_change;
    return op.def().decomposition(op, b);
  };
  const Rule rules[] = {{"choose_steps", choose}};
  rewrite(graph, rules);
  return steps;
}

}  // namespace

Program::Program(Graph graph, Backend* backend, bool optimize)
    : graph_(std::move(graph)),
      steps_(choose_steps(graph_, backend, optimize)),
      plan_(make_plan(graph_)),
      values_(graph_, plan_) {
  operators_.reserve(plan_.order.size());
  for (const PlannedOperator& planned : plan_.order) {
    std::unique_ptr<Step> step = std::move(steps_[planned.op->id()]);
    operators_.emplace_back(planned, planned.role == Role::step ? std::move(step) : nullptr,
                            graph_.strings());
  }
  steps_.clear();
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
