#pragma once

#include "core/base/container.h"

namespace firecrest {

/// The operands of an operator that has `shapes_from_running`, as far as they cannot be handed over ready.
class LateValues {
 public:
  /// The storage of an output, now that its shape is known. A kernel calls it once for each output, and gets
  /// an absent view for one that is not wanted.
  virtual TensorView allocate_output(size_t index, IntSpan shape) = 0;

 protected:
  ~LateValues() = default;
};

}  // namespace firecrest
