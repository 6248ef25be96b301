#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/container.h"
#include "core/graph/graph.h"
#include "core/runtime/device.h"
#include "core/runtime/signature.h"

namespace firecrest {

class Preparation;

/// Each figure includes the bodies of If, Loop and Scan, which are not steps themselves.
struct SessionStats {
  size_t optimized_operators = 0;
  size_t tuned_steps = 0;
  size_t reference_steps = 0;
  size_t device_steps = 0;
  /// The constants in memory. One that several steps have packed counts for each, as each has a copy.
  uint64_t weight_bytes = 0;
  /// Memory slots and scratch, as large as the runs so far have needed. Before any run, this and the next
  /// are the plan's estimates with each dynamic size at 1.
  uint64_t working_bytes = 0;
  /// What the latest shapes would need if no two values shared memory.
  uint64_t unplanned_bytes = 0;
};

struct StepTiming {
  std::string_view op_type;
  std::string_view name;
  bool is_tuned = false;
  bool is_on_device = false;
  Ints output_shape;
  double milliseconds = 0;
};

/// A loaded model. A run is: `begin`, a feed for each input, `advance` until it returns true, `output`.
/// A run may be abandoned or fail at any point; the next `begin` starts afresh, from the same state.
class Session {
 public:
  /// With no backend, every step is on a reference kernel. Once this returns, no constant is lazy, so the
  /// graph's byte sources are never read again.
  Session(Graph graph, std::unique_ptr<Backend> backend, bool optimize);
  /// Finishes a preparation that was begun with this backend.
  Session(Preparation preparation, std::unique_ptr<Backend> backend);
  ~Session();

  std::span<const Signature> inputs() const;
  std::span<const Signature> outputs() const;

  /// Starts a run that computes these outputs and the state, and times each step if `profile`.
  void begin(std::span<const size_t> outputs, bool profile = false);
  /// Checks dtype and shape against the signature, and gives the storage into which to write the elements.
  /// An input that is state needs no feed, and one replaces the state.
  TensorView feed(size_t input, DType dtype, IntSpan shape);
  /// The same on the backend's device, for an input that is not state.
  StoreId feed_on_device(size_t input, DType dtype, IntSpan shape);
  void feed_container(size_t input, Container value);
  /// Runs steps, at least one, until `milliseconds` have passed, inside a Loop too. True once the run is
  /// complete. With a device it also returns to wait for answers, and once after `Device::deliver`.
  bool advance(double milliseconds);

  /// Makes the next run start from zeros, or from an empty cache.
  void reset_state();

  /// Results are valid until the next `begin`, but for those that were delivered on a device.
  TensorView output(size_t index) const;
  const Container& output_container(size_t index) const;
  std::span<const StepTiming> timings() const;

  /// For the handles in string tensors. Those made after `begin` last until the next one.
  StringTable& strings() const;
  SessionStats stats() const;

 private:
  class State;

  void check_tensor_feed(size_t input, DType dtype, IntSpan shape) const;
  void start_running();
  /// False where there is more to do.
  bool run_steps(double milliseconds);

  std::unique_ptr<State> state_;
};

}  // namespace firecrest
