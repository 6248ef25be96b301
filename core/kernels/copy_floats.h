#pragma once

#include <cstddef>

// memcpy and memset for hot loops, where WebAssembly's own are slow: see copy_bytes.h.

namespace firecrest {

void copy_floats(const float* from, size_t count, float* into);
void zero_floats(size_t count, float* into);

}  // namespace firecrest
