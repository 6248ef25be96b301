#pragma once

#include "core/graph/inference.h"

namespace firecrest {

/// The shape of a convolution's result, by the operator's attributes. Rejects operands that never fit.
Dims convolution_shape(const Inference& in, const Dims& x, const Dims& w, AxisOrder order);

/// Declares the attributes of Conv.
OpDef& with_convolution_attributes(OpDef& op);

}  // namespace firecrest
