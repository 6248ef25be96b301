#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/axis_split.h"
#include "core/ops/families.h"

namespace firecrest {

/// The data of a QuantizeLinear or DequantizeLinear, split round the axis along which its scale varies.
/// With one scale for all, the middle axis has length 1.
AxisSplit split_by_scale(const KernelCall& call);

/// Adds an operator with the ports, attributes and inference of one that is already defined.
OpDef& add_like(OpDefs& ops, std::string_view model_type, std::string_view type,
                std::string_view description);

}  // namespace firecrest
