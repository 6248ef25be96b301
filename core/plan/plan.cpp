#include "core/plan/plan.h"

#include "core/plan/aliasing.h"
#include "core/plan/slots.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

bool is_small(const Variable& value) {
  if (!value.shape()) return false;
  const Dim count = product(*value.shape());
  return count.is_static() && count.value() <= max_shape_elements;
}

/// `known_early` tells, by variable id, the results of shape arithmetic.
Role role_of(const Operator& op, const Plan& plan, const std::vector<bool>& known_early) {
  if (op.def().is_view) return Role::view;
  // Shape arithmetic runs on reference kernels, which fused operators lack.
  if (!op.def().reference_kernel && !op.is("Sizes")) return Role::step;
  if (op.def().is_random || op.def().has_shapes_from_running) return Role::step;
  for (size_t index = 0; index < op.inputs().size(); ++index) {
    if (!reads_data(op, index)) continue;
    const Variable& root = plan.root_of(op.input(index));
    if (!known_early[root.id()] && !(root.constant() && is_small(root))) return Role::step;
  }
  for (const Variable* output : op.outputs()) {
    // Results are kept from run to run, and the handles of new strings are not.
    if (output && (!is_small(*output) || output->dtype() == DType::string)) return Role::step;
  }
  return Role::shape_arithmetic;
}

/// Roles, and the trees of views with their roots.
Plan plan_without_sharing(const Graph& graph) {
  Plan plan;
  for (size_t id = 0; id < graph.variable_ids(); ++id) plan.roots.push_back(&graph.variable_with_id(id));
  std::vector<bool> known_early(graph.variable_ids());
  for (const Operator* op : graph.sorted_operators()) {
    const Role role = role_of(*op, plan, known_early);
    plan.order.push_back({op, role});
    for (const Variable* output : op->outputs()) {
      if (!output) continue;
      if (role == Role::view) plan.roots[output->id()] = &plan.root_of(op->input(0));
      known_early[output->id()] = role == Role::shape_arithmetic;
    }
  }
  return plan;
}

void cut_into_segments(Plan& plan) {
  // By variable id: one more than the number of the segment whose step writes it.
  std::vector<size_t> written_in(plan.roots.size());
  for (size_t position = 0; position < plan.order.size(); ++position) {
    const Operator& op = *plan.order[position].op;
    for (size_t index = 0; index < op.inputs().size(); ++index) {
      if (decides_shape(op, index) &&
          written_in[plan.root_of(op.input(index)).id()] > plan.segment_ends.size())
        plan.segment_ends.push_back(position);
    }
    for (const Variable* output : op.outputs()) {
      if (output && plan.order[position].role == Role::step)
        written_in[output->id()] = plan.segment_ends.size() + 1;
    }
    if (op.def().has_shapes_from_running) plan.segment_ends.push_back(position + 1);
  }
  if (plan.segment_ends.empty() || plan.segment_ends.back() < plan.order.size())
    plan.segment_ends.push_back(plan.order.size());
}

}  // namespace

Plan make_plan(const Graph& graph, AliasMode mode) {
  Plan plan = plan_without_sharing(graph);
  const bool has_reordered = choose_destroyers(graph, plan, mode);
  cut_into_segments(plan);
  assign_slots(graph, plan);
  if (!has_reordered) return plan;
  // A reader that runs earlier keeps its own result alive for longer, which can cost more than it saves.
  Plan fast = make_plan(graph, AliasMode::fast);
  const auto bytes = [&](const Plan& of) { return estimate_memory(graph, of, typical_size).working_bytes; };
  return std::move(bytes(fast) < bytes(plan) ? fast : plan);
}

}  // namespace firecrest
