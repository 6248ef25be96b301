#pragma once

#include "core/graph/inference.h"
#include "core/shape/shape.h"

namespace firecrest {

/// Rejects an operand that can never be broadcast to `shape` without enlarging it.
inline void require_broadcast_to(std::string_view name, DimSpan operand, DimSpan shape) {
  bool fits = operand.size() <= shape.size();
  for (size_t axis = 0; fits && axis < operand.size(); ++axis) {
    fits = !never_equal(operand[axis], 1) || !never_equal(operand[axis], shape.last(operand.size())[axis]);
  }
  if (!fits)
    reject({name, " must broadcast to ", to_string(shape), ", but has shape ", to_string(operand), "."});
}

/// Rejects an operand that can never have this shape.
inline void require_shape(std::string_view name, DimSpan operand, const Dims& shape) {
  bool fits = operand.size() == shape.size();
  for (size_t axis = 0; fits && axis < shape.size(); ++axis) fits = !never_equal(operand[axis], shape[axis]);
  if (!fits) reject({name, " must have shape ", to_string(shape), ", not ", to_string(operand), "."});
}

}  // namespace firecrest
