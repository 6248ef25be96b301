#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/axis_split.h"

namespace firecrest {

/// The data of a QuantizeLinear or DequantizeLinear, split round the axis along which its scale varies.
/// With one scale for all, the middle axis has length 1.
AxisSplit split_by_scale(const KernelCall& call);

}  // namespace firecrest
