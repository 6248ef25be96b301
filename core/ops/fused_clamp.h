#pragma once

#include <cmath>

#include "core/ops/builder.h"

// A fused operator ends in a Clip, which is how it takes in Relu and Relu6.

namespace firecrest {

/// Declares the bounds `min` and `max`.
inline OpDef& with_clamp_attributes(OpDef& op) { return op.real("min", -INFINITY).real("max", INFINITY); }

/// `value`, limited to the bounds that `op` has.
inline Variable& clamp_as(const Operator& op, Variable& value, Builder& b) {
  const float low = op.attributes().real("min");
  const float high = op.attributes().real("max");
  if (low == -INFINITY && high == INFINITY) return value;
  return b.add("Clip", {&value, &b.scalar(low, value.dtype()), &b.scalar(high, value.dtype())});
}

}  // namespace firecrest
