#include "core/runtime/executor.h"

#include <algorithm>

#include "core/ops/containers.h"
#include "core/plan/slots.h"
#include "core/runtime/flow.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

ErrorCode code_or(const Error& error, ErrorCode usual) {
  const bool is_specific = error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::internal ||
                           error.code() == ErrorCode::invalid_input;
  return is_specific ? error.code() : usual;
}

void check_premise(const ReshapePremise& premise, const Bindings& bindings) {
  if (premise.size.evaluate(bindings) != 0 || premise.copied_if_zero.evaluate(bindings) == 0) return;
  fail(ErrorCode::invalid_input,
       {"The inputs make the size ", premise.size.to_string(), " of Reshape node \"", premise.node,
        "\" 0, which there means another size than the model was planned for."});
}

Device* device_of(const Preparation& preparation) {
  return preparation.backend() ? preparation.backend()->device() : nullptr;
}

}  // namespace

// A shader cannot have one buffer both as an input and as an output.
Executor::Executor(Preparation preparation)
    : program_(preparation.finish(), device_of(preparation) ? AliasMode::none : AliasMode::full),
      has_backend_(preparation.backend() != nullptr),
      is_needed_(program_.graph().operator_ids(), true) {
  if (Device* device = device_of(preparation)) residence_ = std::make_unique<Residence>(*device, program_);
  prepare_flows(preparation.backend());
}

Executor::~Executor() = default;

void Executor::prepare_flows(Backend* backend) {
  for (const BoundOperator& bound : program_.operators()) {
    const Operator& op = bound.op();
    try {
      flows_.push_back(op.bodies().empty() ? nullptr : make_flow(op, backend));
    } catch (const Error& error) {
      op.blame(error, error.code());
    }
  }
  // Each flow has its own copy. The originals, those of removed operators too, would hold on to weights.
  for (size_t id = 0; id < graph().operator_ids(); ++id) {
    for (Graph* body : graph().operator_with_id(id).bodies()) *body = body->make_relative();
  }
}

void Executor::want(std::span<const size_t> outputs) {
  is_needed_.assign(graph().operator_ids(), false);
  const auto need = [&](const Variable* value) {
    if (value && value->producer()) is_needed_[value->producer()->id()] = true;
  };
  for (const size_t output : outputs) need(graph().outputs()[output].variable);
  for (size_t position = program_.operators().size(); position-- > 0;) {
    const Operator& op = program_.operators()[position].op();
    if (is_needed_[op.id()]) std::ranges::for_each(op.inputs(), need);
  }
}

void Executor::begin(std::vector<StepTiming>* timings) {
  program_.values().forget_requirements();
  program_.values().drop_containers();
  timings_ = timings;
  next_segment_ = position_ = bound_until_ = 0;
  is_resuming_ = false;
  if (residence_) residence_->begin_run();
}

const Variable& Executor::shape_input(size_t input, IntSpan shape) {
  const Variable& variable = *graph().inputs()[input];
  byte_size(variable.dtype(), shape);  // Refuses an impossible shape before it is kept.
  program_.values().set_shape(variable, shape);
  return variable;
}

TensorView Executor::feed(size_t input, IntSpan shape) {
  const Variable& variable = shape_input(input, shape);
  if (residence_) residence_->note_host_write(variable);
  return program_.values().allocate(variable);
}

StoreId Executor::feed_on_device(size_t input, IntSpan shape) {
  const Variable& variable = shape_input(input, shape);
  program_.values().require(variable, 0);
  return residence_->note_device_write(variable);
}

void Executor::lend(size_t input, const TensorView& value) {
  const Variable& variable = *graph().inputs()[input];
  program_.values().borrow(variable, value);
  if (residence_ && value.data) residence_->note_host_write(variable);
}

bool Executor::fetch_output(size_t index) {
  return !residence_ || residence_->bring_to_host(*graph().outputs()[index].variable);
}

bool Executor::extend_in_place(size_t input, size_t output) {
  const Variable& result = *graph().outputs()[output].variable;
  const auto is_tuned_producer = [&](const BoundOperator& bound) {
    return &bound.op() == result.producer() && bound.is_tuned();
  };
  if (std::ranges::none_of(program_.operators(), is_tuned_producer)) return false;
  program_.values().share_slot(*graph().inputs()[input], result);
  return true;
}

void Executor::feed_container(size_t input, SharedContainer value) {
  program_.values().set_container(*graph().inputs()[input], std::move(value));
}

SharedContainer Executor::take_output_container(size_t index) {
  const Variable& result = *graph().outputs()[index].variable;
  return result.type().is_tensor() ? nullptr : program_.values().take_container(result);
}

bool Executor::advance(const TimeSlice& slice) {
  while (position_ < bound_until_ || next_segment_ < program_.plan().segment_ends.size()) {
    if (position_ == bound_until_) {
      if (residence_ && !fetch_shape_deciders()) return false;
      bind_segment();
      continue;
    }
    const BoundOperator& bound = program_.operators()[position_];
    const bool is_needed = is_needed_[bound.op().id()];
    const bool is_work = is_needed && bound.role() == Role::step;
    if (residence_ && is_work && !is_resuming_ && !residence_->bring_inputs(bound)) return false;
    is_resuming_ = is_work && !(timings_ ? advance_profiled_step(slice) : advance_step(slice));
    if (is_resuming_) return false;
    if (residence_ && is_needed) residence_->note_outputs(bound);
    const bool took_time = is_work && !bound.device_step();
    if (++position_ < program_.operators().size() && took_time && slice.is_over()) return false;
  }
  return true;
}

bool Executor::fetch_shape_deciders() {
  bool are_there = true;
  for (size_t position = position_; position < program_.plan().segment_ends[next_segment_]; ++position) {
    const Operator& op = program_.operators()[position].op();
    if (is_needed_[op.id()]) are_there &= residence_->bring_shape_deciders(op);
  }
  return are_there;
}

const Bindings& Executor::bind_symbols() {
  bindings_.clear();
  for (const Variable* input : graph().inputs()) {
    if (!input->type().is_tensor() || !input->shape()) continue;
    const Ints& sizes = program_.values().shape(*input);
    // An edit around a body may have broken what was proven of its inputs.
    check_shape(input->name(), *input->shape(), sizes);
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const Dim size = (*input->shape())[axis];
      if (!size.is_static()) bindings_.emplace_back(size, sizes[axis]);
    }
  }
  return bindings_;
}

void Executor::bind_segment() {
  if (next_segment_ == 0) {
    bind_symbols();
    for (const ReshapePremise& premise : graph().premises()) check_premise(premise, bindings_);
  }
  const size_t end = program_.plan().segment_ends[next_segment_];
  for (size_t position = position_; position < end; ++position) {
    BoundOperator& bound = program_.operators()[position];
    try {
      if (is_needed_[bound.op().id()] && !flows_[position]) bound.bind(program_.values(), bindings_);
    } catch (const Error& error) {
      fail(code_or(error, ErrorCode::invalid_input),
           {"The inputs do not fit the model at ", bound.op().describe(), ": ", error.what(),
            describe_feeds()});
    }
  }
  program_.values().grow(/*keep_contents=*/next_segment_ > 0);
  bound_until_ = end;
  ++next_segment_;
  has_run_ = true;
}

std::string Executor::describe_feeds() const {
  std::string text;
  for (const Variable* input : graph().inputs()) {
    if (!input->type().is_tensor()) continue;
    text += concat({"\n  \"", input->name(), "\" has shape ", to_string(program_.values().shape(*input)),
                    "; the model expects ", input->type().to_string()});
  }
  return text;
}

bool Executor::advance_step(const TimeSlice& slice) {
  BoundOperator& bound = program_.operators()[position_];
  Flow* flow = flows_[position_].get();
  try {
    if (!flow) {
      bound.run(program_.values(), bindings_);
      return true;
    }
    const FlowSite site{bound.op(), program_.values(), bindings_};
    if (!is_resuming_) flow->begin(site);
    return flow->advance(site, slice);
  } catch (const Error& error) {
    bound.op().blame(error, code_or(error, ErrorCode::run_failed));
  }
}

bool Executor::advance_profiled_step(const TimeSlice& slice) {
  const BoundOperator& bound = program_.operators()[position_];
  const Operator& op = bound.op();
  if (!is_resuming_) {
    timings_->push_back({op.type(), op.name(), handles_containers(op) ? has_backend_ : bound.is_tuned(),
                         bound.device_step() != nullptr});
    if (residence_) residence_->device().start_timing();
  }
  const Stopwatch elapsed;
  const bool is_done = advance_step(slice);
  timings_->back().milliseconds += elapsed.milliseconds();
  const auto first = std::ranges::find_if(op.outputs(), std::identity());
  if (is_done && first != op.outputs().end())
    timings_->back().output_shape = program_.values().shape(**first);
  return is_done;
}

void Executor::add_to(SessionStats& stats, bool is_measured) const {
  stats.optimized_operators += graph().operator_count();
  stats.weight_bytes += program_.weight_bytes();
  if (is_measured) {
    stats.working_bytes += program_.values().working_bytes();
    for (size_t id = 0; id < graph().variable_ids(); ++id) {
      const Variable& value = graph().variable_with_id(id);
      if (program_.plan().slots[id] != Plan::no_slot)
        stats.unplanned_bytes += byte_size(value.dtype(), program_.values().shape(value));
    }
  } else {
    const MemoryEstimate estimate = estimate_memory(graph(), program_.plan());
    stats.working_bytes += estimate.working_bytes;
    stats.unplanned_bytes += estimate.unplanned_bytes;
  }
  for (size_t position = 0; position < flows_.size(); ++position) {
    const BoundOperator& bound = program_.operators()[position];
    if (flows_[position]) {
      flows_[position]->add_to(stats, is_measured);
    } else if (bound.device_step()) {
      ++stats.device_steps;
    } else if (bound.role() == Role::step && !handles_containers(bound.op())) {
      ++(bound.is_tuned() ? stats.tuned_steps : stats.reference_steps);
    }
  }
}

}  // namespace firecrest
