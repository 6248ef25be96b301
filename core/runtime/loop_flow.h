#pragma once

#include <vector>

#include "core/ops/control_flow.h"
#include "core/runtime/flow.h"

namespace firecrest {

/// Runs a Loop or a Scan. Its buffers last from run to run, so trips with known shapes allocate nothing.
class LoopFlow final : public Flow {
 public:
  LoopFlow(const Operator& op, Backend* backend);

  void begin(const FlowSite& site) override;
  bool advance(const FlowSite& site, const TimeSlice& slice) override;
  void add_to(SessionStats& stats, bool is_measured) const override;

 private:
  /// A trip's result may be any of its inputs, so each goes to a spare buffer, which no input is in.
  struct Carried {
    TensorView view() const { return {dtype, shape, data}; }
    void take(const TensorView& result);

    DType dtype = DType::undefined;
    Ints shape;
    /// The operator's input, or `current`.
    void* data = nullptr;
    Buffer current;
    Buffer spare;
    bool is_container = false;
    /// Between trips. The body has it during one, so that it can change it in place.
    SharedContainer container;
  };

  /// One result of each trip so far, back to back.
  struct Stack {
    ScanAxis along;
    /// As inferred, or else as declared. It serves where there is no trip to tell.
    std::optional<Dims> expected_shape;
    Ints item_shape;
    Buffer items;
  };

  int64_t scan_length(const FlowSite& site) const;
  void feed_trip(const FlowSite& site);
  void feed_slice(size_t input, const TensorView& whole, ScanAxis along);
  void end_trip();
  void push(Stack& stack, const TensorView& item) const;
  void shape_empty_stacks(const FlowSite& site);
  void write_stack(const FlowSite& site, size_t output, const Stack& stack);

  FlowLayout layout_;
  PreparedBody body_;
  std::vector<Carried> carried_;
  /// For each capture; null for a tensor.
  std::vector<SharedContainer> captured_;
  std::vector<Stack> stacks_;
  /// Room for a shape that is being put together.
  Ints shape_;
  int64_t trip_limit_ = 0;
  int64_t trips_ = 0;
  bool goes_on_ = false;
  bool is_in_trip_ = false;
};

}  // namespace firecrest
