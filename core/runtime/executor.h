#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <vector>

#include "core/runtime/program.h"
#include "core/runtime/residence.h"
#include "core/runtime/session.h"

namespace firecrest {

class Flow;

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// How long a run may go on before it returns to its caller.
struct TimeSlice {
  bool is_over() const { return elapsed.milliseconds() >= milliseconds; }

  double milliseconds;
  Stopwatch elapsed;
};

/// Runs one graph, the model's or a body, again and again. A run is: `begin`, a feed for each input,
/// `advance` until it returns true, `output`. It may be abandoned at any point.
class Executor {
 public:
  /// Takes over the bodies of the graph's operators, which are left empty. All outputs start as wanted.
  explicit Executor(Preparation preparation);
  ~Executor();

  const Program& program() const { return program_; }
  const Graph& graph() const { return program_.graph(); }

  /// Later runs compute only these outputs.
  void want(std::span<const size_t> outputs);
  /// Appends the time of each step to `timings`, unless that is null. An operator with bodies is one step.
  void begin(std::vector<StepTiming>* timings = nullptr);
  /// The storage into which to write an input.
  TensorView feed(size_t input, IntSpan shape);
  /// The same on the backend's device.
  StoreId feed_on_device(size_t input, IntSpan shape);
  /// Reads an input where it lies: at the start of a `Buffer` that stays as it is for the whole run.
  void lend(size_t input, const TensorView& value);
  /// Lets an output that starts with an input's bytes grow in that input's storage, if its step can.
  bool extend_in_place(size_t input, size_t output);
  void feed_container(size_t input, SharedContainer value);
  /// Runs steps, at least one, until the slice is over or a device must answer. True once the run is
  /// complete.
  bool advance(const TimeSlice& slice);
  /// Null without a device.
  Residence* residence() const { return residence_.get(); }
  /// Makes `output` valid for one that a device has computed. False where the run must wait for that.
  bool fetch_output(size_t index);
  TensorView output(size_t index) const { return program_.values().view(*graph().outputs()[index].variable); }
  /// At most once a run for each output. Null for a tensor.
  SharedContainer take_output_container(size_t index);

  /// Gives the graph's symbols the sizes of the inputs, as the start of a run does.
  const Bindings& bind_symbols();
  bool has_run() const { return has_run_; }
  /// Adds this graph's share, with its bodies'. Memory is estimated unless `is_measured`.
  void add_to(SessionStats& stats, bool is_measured) const;

 private:
  void prepare_flows(Backend* backend);
  const Variable& shape_input(size_t input, IntSpan shape);
  bool fetch_shape_deciders();
  void bind_segment();
  std::string describe_feeds() const;
  /// False where the step has more to do in a later slice.
  bool advance_step(const TimeSlice& slice);
  bool advance_profiled_step(const TimeSlice& slice);

  Program program_;
  bool has_backend_;
  std::unique_ptr<Residence> residence_;
  /// By position in the plan, for the operators that have bodies.
  std::vector<std::unique_ptr<Flow>> flows_;
  /// By operator id: whether a wanted output depends on it.
  std::vector<bool> is_needed_;
  Bindings bindings_;
  std::vector<StepTiming>* timings_ = nullptr;
  size_t next_segment_ = 0;
  size_t position_ = 0;
  size_t bound_until_ = 0;
  /// Whether the step at `position_` has begun in an earlier slice.
  bool is_resuming_ = false;
  bool has_run_ = false;
};

}  // namespace firecrest
