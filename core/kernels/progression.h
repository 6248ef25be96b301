#pragma once

#include <cstddef>

#include "core/base/tensor.h"

namespace firecrest {

/// Sets the elements of `into` from `begin` up to `end` to start + i * delta, without allocating. All three
/// tensors have one dtype of `dtypes::numbers`, and the first two have one element.
void fill_progression(const TensorView& start, const TensorView& delta, const TensorView& into, size_t begin,
                      size_t end);

}  // namespace firecrest
