#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/axis_split.h"

// Compress and Unique keep some slices along an axis. Without `axis`, they take their input as one flat list.

namespace firecrest {

AxisSplit split_for_subset(const KernelCall& call);

/// Output 0, with room for so many slices.
TensorView allocate_subset(const KernelCall& call, size_t count);

}  // namespace firecrest
