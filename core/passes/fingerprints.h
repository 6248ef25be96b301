#pragma once

#include <optional>

#include "core/graph/attributes.h"

// Hashes, and the equalities that go with them. Floats compare by their bits: 0 is not -0, and NaN is NaN.

namespace firecrest {

uint64_t mix(uint64_t hash, uint64_t value);

/// Of dtype, shape and a few bytes from the middle, so it costs next to nothing. Absent for a computed one.
std::optional<uint64_t> sampled_fingerprint(const Constant& constant);
/// These two load the elements.
uint64_t fingerprint(const Constant& constant);
bool identical(const Constant& a, const Constant& b);

/// The order of attributes does not count. A body equals only itself.
uint64_t fingerprint(const Attributes& attributes);
bool identical(const Attributes& a, const Attributes& b);

}  // namespace firecrest
