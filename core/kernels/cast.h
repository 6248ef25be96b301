#pragma once

#include <cstddef>

#include "core/base/dtype.h"

namespace firecrest {

/// Converts elements among `dtypes::numbers` and bool, by the rules of `narrow`, without allocating.
void cast_elements(DType from_dtype, const std::byte* from, size_t count, DType to_dtype, std::byte* into);

}  // namespace firecrest
