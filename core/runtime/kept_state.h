#pragma once

#include <vector>

#include "core/passes/state.h"
#include "core/runtime/executor.h"
#include "core/runtime/state_batch.h"

namespace firecrest {

/// The state that a session carries from each complete run to the next.
class KeptState {
 public:
  KeptState(std::span<const StateLink> links, Executor& executor);

  bool keeps(size_t input) const { return find(input) < values_.size(); }
  /// The storage into which to write a new value for an input that it keeps.
  TensorView replace(size_t input, IntSpan shape);
  void reset();

  /// Appends the outputs that each run must compute.
  void add_wanted(std::vector<size_t>& outputs) const;
  /// Hands the state to a run whose other inputs have been fed.
  void begin_run();
  /// Asks a device for the new state that `end_run` copies.
  void fetch();
  /// Takes the new state from a run that is complete.
  void end_run();
  /// After a run has failed on its inputs, throws a plainer error if the batch is the cause.
  void refuse_another_batch() const;

  uint64_t bytes() const;

 private:
  enum class Place : uint8_t {
    nowhere,
    /// In `buffer`, in the order of the model's own input.
    given,
    /// In the order in which it is kept: in the executor's slot if it grows in place, or else in `buffer`.
    kept,
  };

  struct Value {
    StateLink link;
    bool grows_in_place;
    Place place = Place::nowhere;
    /// As the model's own input has it, and as it is kept.
    Ints shape;
    Ints kept_shape;
    Buffer buffer;
    /// The next value is written here, since outputs may be views of the current one.
    Buffer spare;
    /// Where the state started from zeros, and has not been fed since.
    std::optional<StateBatch> assumed_batch;
  };

  size_t find(size_t input) const;
  const Variable& input_of(const Value& value) const { return *executor_.graph().inputs()[value.link.input]; }
  std::optional<StateBatch> batch_of(const Value& value) const;
  void start_with_zeros(Value& value);
  /// Of the output, in the order of the model's own input.
  Ints next_shape(const Value& value) const;
  void bring_into_order(Value& value);

  Executor& executor_;
  std::vector<Value> values_;
};

}  // namespace firecrest
