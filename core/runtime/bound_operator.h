#pragma once

#include <memory>
#include <vector>

#include "core/runtime/backend.h"
#include "core/runtime/value_store.h"

namespace firecrest {

/// The storage of a value whose shape only running has told.
TensorView allocate_late(const Variable& value, IntSpan shape, ValueStore& values, const Bindings& bindings);

/// Sets a result from a container. Where the result is a tensor, that is the optional which holds it.
void set_from_container(const Variable& result, SharedContainer value, ValueStore& values,
                        const Bindings& bindings);

/// One operator of a plan with all that it keeps from run to run.
class BoundOperator {
 public:
  /// A step without a `tuned` kernel runs on the reference.
  BoundOperator(PlannedOperator planned, std::unique_ptr<Step> tuned, StringTable& strings);

  const Operator& op() const { return *planned_.op; }
  Role role() const { return planned_.role; }
  bool is_tuned() const { return tuned_ != nullptr; }
  DeviceStep* device_step() const { return tuned_ ? tuned_->on_device() : nullptr; }
  bool has_absorbed(size_t input) const { return tuned_ && tuned_->has_absorbed(input); }
  uint64_t output_bytes() const;

  /// Sets the shapes of the outputs and asks for their memory; shape arithmetic is also computed.
  /// Where nothing that matters has changed since the last call, it allocates nothing.
  void bind(ValueStore& values, const Bindings& bindings);
  void run(ValueStore& values, const Bindings& bindings);

 private:
  /// Whether binding reads the contents of this input.
  bool binds_on_data(size_t input) const;
  bool is_bound_to(const ValueStore& values) const;
  void rebind(ValueStore& values, const Bindings& bindings);
  void infer_shapes(ValueStore& values, const Bindings& bindings);
  void evaluate_sizes(const ValueStore& values, const Bindings& bindings) const;
  void refresh_views(const ValueStore& values);
  bool has_work() const { return op().def().has_shapes_from_running || output_bytes() > 0; }
  KernelCall call(LateValues* late = nullptr) const {
    return {op().def(), op().attributes(), inputs_, outputs_, strings_, random_.get(), late};
  }

  struct BoundInput {
    Ints shape;
    std::vector<std::byte> data;
  };

  PlannedOperator planned_;
  std::unique_ptr<Step> tuned_;
  StringTable& strings_;
  std::shared_ptr<RandomSource> random_;
  std::vector<TensorView> inputs_;
  std::vector<TensorView> outputs_;
  /// What the latest successful binding saw.
  std::vector<BoundInput> bound_inputs_;
  bool is_bound_ = false;
  std::vector<size_t> output_bytes_;
  size_t scratch_bytes_ = 0;
};

}  // namespace firecrest
