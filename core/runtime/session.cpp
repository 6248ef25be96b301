#include "core/runtime/session.h"

#include <algorithm>
#include <chrono>

#include "core/plan/slots.h"
#include "core/runtime/program.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_between(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double, std::milli>(end - start).count();
}

ErrorCode code_or(const Error& error, ErrorCode usual) {
  const bool is_specific = error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::internal;
  return is_specific ? error.code() : usual;
}

void check_premise(const ReshapePremise& premise, const Bindings& bindings) {
  if (premise.size.evaluate(bindings) != 0 || premise.copied_if_zero.evaluate(bindings) == 0) return;
  fail(ErrorCode::invalid_input,
       {"The inputs make the size ", premise.size.to_string(), " of Reshape node \"", premise.node,
        "\" 0, which there means another size than the model was planned for."});
}

}  // namespace

class Session::State {
 public:
  State(Graph graph, std::unique_ptr<Backend> backend, bool optimize)
      : backend_(std::move(backend)),
        program(std::move(graph), backend_.get(), optimize),
        inputs(input_signatures(program.graph())),
        outputs(output_signatures(program.graph())),
        containers(inputs.size()),
        is_fed(inputs.size()),
        constant_strings_(program.graph().strings().size()) {}

  void begin(std::span<const size_t> wanted, bool profile) {
    is_needed_.assign(program.graph().operator_ids(), false);
    const auto need = [&](const Variable* value) {
      if (value && value->producer()) is_needed_[value->producer()->id()] = true;
    };
    for (const size_t output : wanted) need(program.graph().outputs()[output].variable);
    for (size_t position = program.operators().size(); position-- > 0;) {
      const Operator& op = program.operators()[position].op();
      if (is_needed_[op.id()]) std::ranges::for_each(op.inputs(), need);
    }
    program.graph().strings().truncate(constant_strings_);
    program.values().forget_requirements();
    is_fed.assign(inputs.size(), false);
    timings.clear();
    is_profiling_ = profile;
    next_segment_ = position_ = bound_until_ = 0;
  }

  bool advance(double milliseconds) {
    const Clock::time_point start = Clock::now();
    while (position_ < bound_until_ || next_segment_ < program.plan().segment_ends.size()) {
      if (position_ == bound_until_) {
        bind_segment();
        continue;
      }
      BoundOperator& bound = program.operators()[position_++];
      if (bound.role() != Role::step || !is_needed_[bound.op().id()]) continue;
      run_step(bound);
      if (position_ < program.operators().size() &&
          milliseconds_between(start, Clock::now()) >= milliseconds) {
        return false;
      }
    }
    return true;
  }

  bool has_run() const { return has_run_; }

 private:
  void bind_symbols() {
    bindings_.clear();
    for (size_t index = 0; index < inputs.size(); ++index) {
      const auto& [name, type] = inputs[index];
      if (!is_fed[index]) {
        fail(ErrorCode::invalid_input,
             {"Input \"", name, "\" is missing; the model expects ", type.to_string(), "."});
      }
      if (!type.is_tensor() || !type.shape) continue;
      const Ints& sizes = program.values().shape(*program.graph().inputs()[index]);
      for (size_t axis = 0; axis < sizes.size(); ++axis) {
        if (!(*type.shape)[axis].is_static()) bindings_.emplace_back((*type.shape)[axis], sizes[axis]);
      }
    }
    for (const ReshapePremise& premise : program.graph().premises()) check_premise(premise, bindings_);
  }

  void bind_segment() {
    if (next_segment_ == 0) bind_symbols();
    const size_t end = program.plan().segment_ends[next_segment_];
    for (BoundOperator& bound : program.operators().subspan(position_, end - position_)) {
      try {
        if (is_needed_[bound.op().id()]) bound.bind(program.values(), bindings_);
      } catch (const Error& error) {
        fail(code_or(error, ErrorCode::invalid_input),
             {"The inputs do not fit the model at ", bound.op().describe(), ": ", error.what(),
              describe_feeds()});
      }
    }
    program.values().grow(/*keep_contents=*/next_segment_ > 0);
    bound_until_ = end;
    ++next_segment_;
    has_run_ = true;
  }

  std::string describe_feeds() const {
    std::string text;
    for (const Variable* input : program.graph().inputs()) {
      if (!input->type().is_tensor()) continue;
      text += concat({"\n  \"", input->name(), "\" has shape ", to_string(program.values().shape(*input)),
                      "; the model expects ", input->type().to_string()});
    }
    return text;
  }

  void run_step(BoundOperator& bound) {
    const Operator& op = bound.op();
    const Clock::time_point start = is_profiling_ ? Clock::now() : Clock::time_point();
    try {
      bound.run(program.values());
    } catch (const Error& error) {
      op.blame(error, code_or(error, ErrorCode::run_failed));
    }
    if (!is_profiling_) return;
    timings.push_back({op.type(), op.name(), bound.is_tuned(), program.values().shape(op.output()),
                       milliseconds_between(start, Clock::now())});
  }

  std::unique_ptr<Backend> backend_;

 public:
  Program program;
  std::vector<Signature> inputs;
  std::vector<Signature> outputs;
  /// By input.
  std::vector<Container> containers;
  std::vector<bool> is_fed;
  std::vector<StepTiming> timings;

 private:
  size_t constant_strings_;
  Bindings bindings_;
  /// By operator id: whether a wanted output depends on it.
  std::vector<bool> is_needed_;
  size_t next_segment_ = 0;
  size_t position_ = 0;
  size_t bound_until_ = 0;
  bool is_profiling_ = false;
  bool has_run_ = false;
};

Session::Session(Graph graph, std::unique_ptr<Backend> backend, bool optimize)
    : state_(std::make_unique<State>(std::move(graph), std::move(backend), optimize)) {}

Session::~Session() = default;

std::span<const Signature> Session::inputs() const { return state_->inputs; }
std::span<const Signature> Session::outputs() const { return state_->outputs; }
std::span<const StepTiming> Session::timings() const { return state_->timings; }
StringTable& Session::strings() const { return state_->program.graph().strings(); }

void Session::begin(std::span<const size_t> outputs, bool profile) { state_->begin(outputs, profile); }
bool Session::advance(double milliseconds) { return state_->advance(milliseconds); }

TensorView Session::feed(size_t input, DType dtype, IntSpan shape) {
  const Signature& expected = state_->inputs[input];
  if (!expected.type.is_tensor()) {
    fail(ErrorCode::invalid_input,
         {"Input \"", expected.name, "\" is a tensor; the model expects ", expected.type.to_string(), "."});
  }
  check_feed(expected, dtype, shape);
  byte_size(dtype, shape);  // Refuses an impossible shape before it is kept.
  const Variable& variable = *state_->program.graph().inputs()[input];
  state_->program.values().set_shape(variable, shape);
  const TensorView storage = state_->program.values().allocate(variable);
  state_->is_fed[input] = true;
  return storage;
}

void Session::feed_container(size_t input, Container value) {
  const Signature& expected = state_->inputs[input];
  const bool fits = value.present
                        ? expected.type.is_sequence || (expected.type.is_optional && value.items.size() == 1)
                        : expected.type.is_optional;
  if (!fits) {
    fail(ErrorCode::invalid_input,
         {"Input \"", expected.name, "\" is ", value.present ? "a sequence" : "empty", "; the model expects ",
          expected.type.to_string(), "."});
  }
  for (const Tensor& item : value.items) check_feed(expected, item.dtype(), item.shape());
  state_->containers[input] = std::move(value);
  state_->is_fed[input] = true;
}

TensorView Session::output(size_t index) const {
  return state_->program.values().view(*state_->program.graph().outputs()[index].variable);
}

const Container& Session::output_container(size_t index) const {
  // No operator makes a container, so each one is an input that was passed through.
  const Graph& graph = state_->program.graph();
  const Variable* root = &state_->program.plan().root_of(*graph.outputs()[index].variable);
  return state_->containers[std::ranges::find(graph.inputs(), root) - graph.inputs().begin()];
}

SessionStats Session::stats() const {
  const Program& program = state_->program;
  SessionStats stats{.optimized_operators = program.graph().operator_count(),
                     .weight_bytes = program.weight_bytes()};
  std::vector<uint64_t> slot_estimates(program.plan().slot_count);
  const auto count = [&](const Variable* root) {
    if (!root) return;
    const uint64_t bytes = state_->has_run() ? byte_size(root->dtype(), program.values().shape(*root))
                                             : estimate_bytes(root->type(), 1);
    uint64_t& slot = slot_estimates[program.plan().slots[root->id()]];
    slot = std::max(slot, bytes);
    stats.unplanned_bytes += bytes;
  };
  std::ranges::for_each(program.graph().inputs(), count);
  for (const BoundOperator& bound : program.operators()) {
    if (bound.role() != Role::view) std::ranges::for_each(bound.op().outputs(), count);
    if (bound.role() == Role::step) ++(bound.is_tuned() ? stats.tuned_steps : stats.reference_steps);
  }
  for (const uint64_t bytes : slot_estimates) stats.working_bytes += bytes;
  if (state_->has_run()) stats.working_bytes = program.values().working_bytes();
  return stats;
}

}  // namespace firecrest
