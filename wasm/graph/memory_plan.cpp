// The memory plan as data for a chart.

#include "core/graph/copy.h"
#include "core/passes/pipeline.h"
#include "core/plan/slots.h"
#include "wasm/graph/calls.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

/// Positions among the steps.
struct Lifetime {
  size_t first = 0;
  size_t last = 0;
};

/// By variable id, for roots.
std::vector<Lifetime> find_lifetimes(const Graph& graph, const Plan& plan, size_t step_count) {
  const size_t last_step = std::max<size_t>(step_count, 1) - 1;
  // Feeds and shape arithmetic have slots of their own throughout.
  std::vector<Lifetime> lifetimes(graph.variable_ids(), {0, last_step});
  // By position in the plan: the latest step that has run by then.
  std::vector<size_t> steps;
  size_t count = 0;
  for (const PlannedOperator& planned : plan.order) {
    if (planned.role == Role::step) {
      for (const Variable* output : planned.op->outputs()) {
        if (output) lifetimes[output->id()].first = count;
      }
      ++count;
    }
    steps.push_back(std::max<size_t>(count, 1) - 1);
  }
  const std::vector<size_t> last_reads = find_last_reads(graph, plan);
  for (size_t id = 0; id < lifetimes.size(); ++id) {
    if (last_reads[id] != lives_on) lifetimes[id].last = steps[last_reads[id]];
  }
  return lifetimes;
}

val number(uint64_t value) { return val(static_cast<double>(value)); }

}  // namespace

val describe_plan(OpenGraph& open, const val& /*fields*/) {
  Graph graph = copy_graph(open.graph());
  if (!open.is_optimized) optimize_graph(graph);
  tune_graph(graph, true);
  const Plan plan = make_plan(graph);

  std::vector<const Operator*> steps;
  for (const PlannedOperator& planned : plan.order) {
    if (planned.role == Role::step) steps.push_back(planned.op);
  }
  std::vector<Variable*> roots;
  for (size_t id = 0; id < plan.slots.size(); ++id) {
    if (plan.slots[id] != Plan::no_slot) roots.push_back(&graph.variable_with_id(id));
  }
  const std::vector<Lifetime> lifetimes = find_lifetimes(graph, plan, steps.size());
  ValueNames names(graph);
  const auto describe_step = [](const Operator* op) {
    return object_of({{"operator", to_js(op->type())}, {"name", to_js(op->name())}});
  };
  const auto describe_value = [&](Variable* value) {
    return object_of({{"name", to_js(names.of(*value))},
                      {"slot", val(plan.slots[value->id()])},
                      {"bytes", number(estimate_bytes(value->type(), 1))},
                      {"first", val(lifetimes[value->id()].first)},
                      {"last", val(lifetimes[value->id()].last)}});
  };
  const MemoryEstimate estimate = estimate_memory(graph, plan);
  return object_of({{"steps", array_of(steps, describe_step)},
                    {"values", array_of(roots, describe_value)},
                    {"workingBytes", number(estimate.working_bytes)},
                    {"unplannedBytes", number(estimate.unplanned_bytes)}});
}

}  // namespace firecrest::editing
