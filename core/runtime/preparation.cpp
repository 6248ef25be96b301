#include "core/runtime/preparation.h"

#include <algorithm>

#include "core/passes/activate_layers.h"
#include "core/passes/driver.h"
#include "core/passes/graph_totals.h"
#include "core/passes/pipeline.h"
#include "core/plan/plan.h"

namespace firecrest {
namespace {

/// Whether the test holds for each constant that the operator reads, in its bodies too.
bool all_constants(const Operator& op, bool (*test)(const Constant&));

bool all_constants(const Graph& graph, bool (*test)(const Constant&)) {
  for (const Operator* op : graph.sorted_operators()) {
    if (!all_constants(*op, test)) return false;
  }
  return std::ranges::all_of(graph.outputs(), [&](const GraphOutput& output) {
    return !output.variable->constant() || test(*output.variable->constant());
  });
}

bool all_constants(const Operator& op, bool (*test)(const Constant&)) {
  const auto passes = [&](const Variable* input) {
    return !input || !input->constant() || test(*input->constant());
  };
  return std::ranges::all_of(op.inputs(), passes) &&
         std::ranges::all_of(op.bodies(), [&](const Graph* body) { return all_constants(*body, test); });
}

bool has_arrived(const Constant& constant) { return constant.has_arrived(); }

/// A source that has checksums verifies a tensor on any read of it.
bool verify_stored(const Constant& constant) {
  std::byte first{};
  if (constant.count() > 0) constant.peek(0, {&first, 1});
  return true;
}

/// Keeps the constant's type, and no hold on its elements. Small ones may yet be read by shape arithmetic.
void let_go(Variable& value) {
  const Constant* constant = value.constant();
  if (!constant || constant->cost() == 0 || constant->count() <= max_shape_elements) return;
  Graph::exchange_handle(value, Constant(constant->dtype(), constant->shape(), [](const TensorView&) {
                           fail(ErrorCode::internal, {"A weight is read after it has been packed."});
                         }));
}

/// Packing weights until the memory is full would take many seconds, and perhaps a whole download.
void check_weights_fit(const Graph& graph) {
  const uint64_t bytes = bytes_of_constants(graph);
  if (bytes <= uint64_t{4} << 30) return;
  fail(ErrorCode::out_of_memory, {"The weights come to ", bytes >> 20,
                                  " MiB, and a model has at most 4 GiB. Quantise it, or use WebGPU."});
}

}  // namespace

Preparation::Preparation(Graph graph, Backend* backend, bool optimize, std::span<const StateNames> state)
    : graph_(std::move(graph)), backend_(backend) {
  remove_dead_code(graph_);
  if (optimize) optimize_graph(graph_);
  state_ = link_state(graph_, state);
  if (backend) tune_graph(graph_, backend->prefers_channels_last());
  if (backend && backend->device()) activate_layers(graph_);
  if (backend && !backend->device()) check_weights_fit(graph_);
}

void Preparation::begin_advancing() {
  const std::vector<Operator*> sorted = graph_.sorted_operators();
  waiting_.assign(sorted.rbegin(), sorted.rend());
  for (size_t id = 0; id < graph_.variable_ids(); ++id) {
    Variable& value = graph_.variable_with_id(id);
    readers_left_.push_back(value.users().size() + (value.is_graph_output() ? 1 : 0));
    if (!value.is_read()) let_go(value);
  }
}

bool Preparation::advance() {
  if (readers_left_.empty()) begin_advancing();
  for (; !waiting_.empty(); waiting_.pop_back()) {
    const Operator& op = *waiting_.back();
    if (!all_constants(op, has_arrived)) return false;
    const Step* step = make_step(op);
    if (step || !backend_ || !op.def().decomposition) take_constants(op, step);
  }
  return std::ranges::all_of(graph_.outputs(), [](const GraphOutput& output) {
    return !output.variable->constant() || output.variable->constant()->has_arrived();
  });
}

const Step* Preparation::make_step(const Operator& op) {
  steps_.resize(graph_.operator_ids());
  std::unique_ptr<Step>& step = steps_[op.id()];
  try {
    if (backend_ && !step) step = backend_->make_step(op);
  } catch (const Error& error) {
    op.blame(error, error.code());
  }
  return step.get();
}

void Preparation::take_constants(const Operator& op, const Step* step) {
  for (size_t index = 0; index < op.inputs().size(); ++index) {
    Variable* input = op.inputs()[index];
    if (!input || !input->constant()) continue;
    if (step && step->has_absorbed(index)) {
      if (--readers_left_[input->id()] == 0) let_go(*input);
    } else if (reads_data(op, index)) {
      Graph::exchange_handle(*input, Constant(input->constant()->load()));
    }
  }
}

Preparation::Outcome Preparation::finish() {
  const auto choose = [&](const Operator& op, Builder& b) -> Replacement {
    // An error in preparing a body is kept until it runs, and a damaged file must not get that far.
    for (const Graph* body : op.bodies()) all_constants(*body, verify_stored);
    if (make_step(op) || op.def().reference_kernel || !op.def().decomposition) return no_change;
    return op.def().decomposition(op, b);
  };
  const Rule rules[] = {{"choose_steps", choose}};
  rewrite(graph_, rules);
  return {std::move(graph_), std::move(steps_)};
}

}  // namespace firecrest
