#pragma once

#include <memory>
#include <optional>

#include "core/runtime/executor.h"

namespace firecrest {

/// An operator with bodies, and the run of the graph that it is in.
struct FlowSite {
  TensorView input(size_t index) const { return values.view(op.input(index)); }
  /// At most once for each input. Null for a tensor.
  SharedContainer take_container(size_t index) const;
  /// The storage of an output, now that its shape is known.
  TensorView allocate_output(size_t index, IntSpan shape) const;
  void set_output(size_t index, const TensorView& value) const;
  void set_output(size_t index, SharedContainer value) const;

  const Operator& op;
  ValueStore& values;
  const Bindings& bindings;
};

/// Runs an If, Loop or Scan: `begin`, then `advance` until it returns true, having set the outputs.
class Flow {
 public:
  virtual ~Flow() = default;

  virtual void begin(const FlowSite& site) = 0;
  virtual bool advance(const FlowSite& site, const TimeSlice& slice) = 0;
  virtual void add_to(SessionStats& stats, bool is_measured) const = 0;
};

std::unique_ptr<Flow> make_flow(const Operator& op, Backend* backend);

/// A copy of a body, made ready to run. Where its shapes or constants stand in the way, the error is kept
/// until it has to run, which it may never.
class PreparedBody {
 public:
  PreparedBody(const Graph& body, Backend* backend);

  bool can_run() const { return executor_ != nullptr; }
  Executor& executor() const;
  void add_to(SessionStats& stats, bool is_measured) const;

 private:
  std::unique_ptr<Executor> executor_;
  std::optional<Error> error_;
};

}  // namespace firecrest
