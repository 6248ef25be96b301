#pragma once

#include <memory>

#include "core/base/container.h"

namespace firecrest {

/// Only its one remaining holder may change it.
using SharedContainer = std::shared_ptr<Container>;

/// The operands of an operator that has `shapes_from_running`, as far as they cannot be handed over ready.
/// One that takes containers is not inferred before a run, so its kernel checks the shapes itself.
class LateValues {
 public:
  /// The storage of an output, now that its shape is known. A kernel calls it once for each output, and gets
  /// an absent view for one that is not wanted.
  virtual TensorView allocate_output(size_t index, IntSpan shape) = 0;

  /// A sequence, map or optional; null for a tensor, or an input that is left out. A kernel asks at most once
  /// for each input. The last reader of a value becomes its only holder.
  virtual SharedContainer take_container(size_t input) = 0;
  virtual void set_container(size_t output, SharedContainer value) = 0;

 protected:
  ~LateValues() = default;
};

}  // namespace firecrest
