#pragma once

#include "core/graph/op_def.h"

namespace firecrest {

/// Where TensorScatter starts to write one sample's update, in an axis of `capacity` positions. Rejects an
/// update of `length` that does not fit there.
int64_t cache_write_start(const KernelCall& call, size_t sample, int64_t capacity, int64_t length);

}  // namespace firecrest
