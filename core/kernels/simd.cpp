#include "core/kernels/simd.h"

namespace firecrest::simd {

const I32x4 opaque_zeros = {};

}  // namespace firecrest::simd
