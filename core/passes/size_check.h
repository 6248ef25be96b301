#pragma once

#include "core/ops/builder.h"

namespace firecrest {

/// `value`, through an operator that fails any run in which this axis does not have `size`, an int64 list of
/// one.
Variable& with_checked_size(Variable& value, int64_t axis, Variable& size, Builder& b);

}  // namespace firecrest
