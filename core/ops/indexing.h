#pragma once

#include <cstdint>

#include "core/graph/op_def.h"
#include "core/kernels/scatter.h"

// What gathers and scatters share. Both take the data and then the indices.

namespace firecrest {

[[noreturn]] void reject_index(int64_t index, int64_t size);

/// Counts a negative index from the end. Rejects unless it lies in [-size, size).
inline int64_t resolve_index(int64_t index, int64_t size) {
  if (index < -size || index >= size) reject_index(index, size);
  return index < 0 ? index + size : index;
}

/// Rejects indices that cannot each stand for one element of the data, along `axis`.
void check_element_indices(const Inference& in);

/// The row-major position in the data that each such index stands for.
Ints indexed_elements(const KernelCall& call);

/// The slice of the data that each tuple of indices stands for, counted in such slices.
Ints indexed_slices(const KernelCall& call, size_t batch_rank);

ScatterReduction scatter_reduction(const Attributes& attributes);

}  // namespace firecrest
