#pragma once

#include "core/graph/attributes.h"

namespace firecrest {

/// Transpose's `perm`, which by default reverses the axes. Rejects one that is no permutation.
Ints permutation_of(const Attributes& attributes, size_t rank);

}  // namespace firecrest
