#pragma once

#include "core/graph/inference.h"
#include "core/shape/shape.h"

// Inference for operators whose result has the shape of their first input.

namespace firecrest {

inline void infer_same_shape(Inference& in) { in.set_shape(in.shape(0)); }

/// Also checks the attribute `axis`.
inline void infer_along_axis(Inference& in) {
  resolve_axis(in.attributes().integer("axis"), in.shape(0).size());
  infer_same_shape(in);
}

}  // namespace firecrest
