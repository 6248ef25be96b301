#pragma once

#include "core/graph/inference.h"
#include "core/shape/shape.h"

namespace firecrest {

/// Rejects an input that never has exactly one element.
inline void require_single(const Inference& in, size_t input) {
  if (never_equal(product(in.shape(input)), 1)) {
    reject({in.def().inputs[input].name, " must have one element, but has shape ", to_string(in.shape(input)),
            "."});
  }
}

/// The one element of an integer input that `decides_shape`, or an unknown size.
inline Dim single_size(const Inference& in, size_t input) {
  require_single(in, input);
  return in.elements(input) ? in.elements(input)->front() : Dim::unknown();
}

}  // namespace firecrest
