#pragma once

#include "core/graph/op_def.h"

namespace firecrest {

/// The numbers that an operator's kernels work out from shapes, attributes and the inputs that decide shapes,
/// so that shaders need not do so again. The kernels in webgpu/kernels read them by name.
Attributes geometry_of(const KernelCall& call);

}  // namespace firecrest
