#include "core/runtime/session.h"

#include <algorithm>

#include "core/runtime/kept_state.h"

namespace firecrest {
namespace {

bool has_one_key_for_each_value(const Container& maps, DType key_dtype) {
  return std::ranges::equal(maps.keys, maps.items, [&](const Tensor& keys, const Tensor& values) {
    return keys.dtype() == key_dtype && keys.shape().size() == 1 && keys.shape() == values.shape();
  });
}

bool fits(const Container& value, const ValueType& type) {
  if (!value.present) return type.is_optional;
  if (type.is_tensor() || (!type.is_sequence && value.items.size() != 1)) return false;
  return type.has_keys() ? has_one_key_for_each_value(value, type.key_dtype) : value.keys.empty();
}

}  // namespace

class Session::State {
 public:
  State(Preparation preparation, std::unique_ptr<Backend>& owned)
      : backend(std::move(owned)),
        links(preparation.state()),
        executor(std::move(preparation)),
        kept(links, executor),
        inputs(input_signatures(executor.graph())),
        outputs(output_signatures(executor.graph())),
        constant_strings(executor.graph().strings().size()) {
    for (const StateLink& link : links) {
      if (link.order.empty()) continue;
      inputs.pop_back();
      outputs.pop_back();
    }
    is_fed.resize(inputs.size());
  }

  std::unique_ptr<Backend> backend;
  std::vector<StateLink> links;
  Executor executor;
  KeptState kept;
  /// The model's own, without those in which state is kept.
  std::vector<Signature> inputs;
  std::vector<Signature> outputs;
  /// By input.
  std::vector<bool> is_fed;
  /// The outputs that were asked for, and then those of the state.
  std::vector<size_t> wanted;
  size_t asked_count = 0;
  enum class Stage : uint8_t { feeding, running, delivered, complete } stage = Stage::feeding;
  std::vector<StepTiming> timings;
  size_t constant_strings;
};

Session::Session(Graph graph, std::unique_ptr<Backend> backend, bool optimize)
    : state_(std::make_unique<State>(Preparation(std::move(graph), backend.get(), optimize), backend)) {}

Session::Session(Preparation preparation, std::unique_ptr<Backend> backend)
    : state_(std::make_unique<State>(std::move(preparation), backend)) {}

Session::~Session() = default;

std::span<const Signature> Session::inputs() const { return state_->inputs; }
std::span<const Signature> Session::outputs() const { return state_->outputs; }
std::span<const StepTiming> Session::timings() const { return state_->timings; }
StringTable& Session::strings() const { return state_->executor.graph().strings(); }

void Session::begin(std::span<const size_t> outputs, bool profile) {
  strings().truncate(state_->constant_strings);
  state_->is_fed.assign(state_->inputs.size(), false);
  state_->timings.clear();
  state_->stage = State::Stage::feeding;
  state_->wanted.assign(outputs.begin(), outputs.end());
  state_->asked_count = outputs.size();
  state_->kept.add_wanted(state_->wanted);
  state_->executor.want(state_->wanted);
  state_->executor.begin(profile ? &state_->timings : nullptr);
}

bool Session::advance(double milliseconds) {
  if (state_->stage == State::Stage::feeding) start_running();
  if (state_->stage == State::Stage::running) {
    if (!run_steps(milliseconds)) return false;
    state_->stage = State::Stage::delivered;
    if (Residence* residence = state_->executor.residence()) {
      for (const size_t output : std::span(state_->wanted).first(state_->asked_count))
        residence->deliver(output, *state_->executor.graph().outputs()[output].variable);
      state_->kept.fetch();
      // The device may yet fail, and the state must then stay as it is.
      return false;
    }
  }
  if (state_->stage == State::Stage::delivered) state_->kept.end_run();
  state_->stage = State::Stage::complete;
  return true;
}

void Session::start_running() {
  for (size_t index = 0; index < state_->inputs.size(); ++index) {
    const auto& [name, type] = state_->inputs[index];
    if (!state_->is_fed[index] && type.is_optional) feed_container(index, {.present = false});
    if (state_->is_fed[index] || state_->kept.keeps(index)) continue;
    fail(ErrorCode::invalid_input,
         {"Input \"", name, "\" is missing; the model expects ", type.to_string(), "."});
  }
  state_->kept.begin_run();
  state_->stage = State::Stage::running;
}

bool Session::run_steps(double milliseconds) {
  try {
    return state_->executor.advance({milliseconds});
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_input) state_->kept.refuse_another_batch();
    throw;
  }
}

void Session::reset_state() { state_->kept.reset(); }

void Session::check_tensor_feed(size_t input, DType dtype, IntSpan shape) const {
  const Signature& expected = state_->inputs[input];
  if (!expected.type.is_tensor()) {
    fail(ErrorCode::invalid_input,
         {"Input \"", expected.name, "\" is a tensor; the model expects ", expected.type.to_string(), "."});
  }
  check_feed(expected, dtype, shape);
}

StoreId Session::feed_on_device(size_t input, DType dtype, IntSpan shape) {
  check_tensor_feed(input, dtype, shape);
  if (state_->kept.keeps(input)) {
    fail(ErrorCode::invalid_input,
         {"Input \"", state_->inputs[input].name, "\" is kept as state, which cannot be fed from the GPU."});
  }
  const StoreId store = state_->executor.feed_on_device(input, shape);
  state_->is_fed[input] = true;
  return store;
}

TensorView Session::feed(size_t input, DType dtype, IntSpan shape) {
  check_tensor_feed(input, dtype, shape);
  const TensorView storage =
      state_->kept.keeps(input) ? state_->kept.replace(input, shape) : state_->executor.feed(input, shape);
  state_->is_fed[input] = true;
  return storage;
}

void Session::feed_container(size_t input, Container value) {
  const Signature& expected = state_->inputs[input];
  if (!fits(value, expected.type)) {
    const char* given = !value.present ? "empty" : value.keys.empty() ? "a sequence" : "another kind of map";
    fail(ErrorCode::invalid_input, {"Input \"", expected.name, "\" is ", given, "; the model expects ",
                                    expected.type.to_string(), "."});
  }
  for (const Tensor& item : value.items) check_feed(expected, item.dtype(), item.shape());
  state_->executor.feed_container(input, std::make_shared<Container>(std::move(value)));
  state_->is_fed[input] = true;
}

TensorView Session::output(size_t index) const { return state_->executor.output(index); }

const Container& Session::output_container(size_t index) const {
  const Executor& executor = state_->executor;
  return executor.program().values().container(*executor.graph().outputs()[index].variable);
}

SessionStats Session::stats() const {
  SessionStats stats;
  state_->executor.add_to(stats, state_->executor.has_run());
  stats.working_bytes += state_->kept.bytes();
  return stats;
}

}  // namespace firecrest
