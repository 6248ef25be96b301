#include "core/kernels/copy_floats.h"

#include "core/kernels/copy_bytes.h"

namespace firecrest {

void copy_floats(const float* from, size_t count, float* into) {
  copy_bytes(reinterpret_cast<const std::byte*>(from), count * sizeof(float),
             reinterpret_cast<std::byte*>(into));
}

void zero_floats(size_t count, float* into) {
  simd::F32x4 zeros{};
  // Or the loop would be turned back into memset.
  simd::pin(zeros);
  size_t i = 0;
#pragma GCC unroll 1
  for (; i + simd::lanes <= count; i += simd::lanes) simd::store(into + i, zeros);
  simd::store_first(into + i, count - i, zeros);
}

}  // namespace firecrest
