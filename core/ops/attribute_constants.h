#pragma once

#include "core/base/string_table.h"
#include "core/graph/attributes.h"

namespace firecrest {

/// A number or a text as a scalar, a list as a tensor of rank 1, and a tensor as it is.
Constant as_constant(const Attribute& value, StringTable& strings);

}  // namespace firecrest
