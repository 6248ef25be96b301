#include "core/kernels/rotary.h"

#include "core/kernels/copy_floats.h"
#include "core/kernels/simd.h"

namespace firecrest {

void Rotation::apply(const float* from, size_t size, size_t position, float* into) const {
  using simd::F32x4;
  using simd::lanes;
  const float* cosine = cosines + position * pairs;
  const float* sine = sines + position * pairs;
  const size_t step = is_interleaved ? 2 : 1;
  size_t pair = 0;
  for (; pair + lanes <= pairs; pair += lanes) {
    const size_t first = pair * step;
    const size_t second = first + (is_interleaved ? lanes : pairs);
    const F32x4 a = simd::load(from + first);
    const F32x4 b = simd::load(from + second);
    const F32x4 x = is_interleaved ? __builtin_shufflevector(a, b, 0, 2, 4, 6) : a;
    const F32x4 y = is_interleaved ? __builtin_shufflevector(a, b, 1, 3, 5, 7) : b;
    const F32x4 real = x * simd::load(cosine + pair) - y * simd::load(sine + pair);
    const F32x4 imaginary = x * simd::load(sine + pair) + y * simd::load(cosine + pair);
    simd::store(into + first, is_interleaved ? __builtin_shufflevector(real, imaginary, 0, 4, 1, 5) : real);
    simd::store(into + second,
                is_interleaved ? __builtin_shufflevector(real, imaginary, 2, 6, 3, 7) : imaginary);
  }
#pragma GCC unroll 1
  for (; pair < pairs; ++pair) {
    const size_t first = pair * step;
    const size_t second = first + (is_interleaved ? 1 : pairs);
    const float x = from[first];
    const float y = from[second];
    into[first] = x * cosine[pair] - y * sine[pair];
    into[second] = x * sine[pair] + y * cosine[pair];
  }
  copy_floats(from + 2 * pairs, size - 2 * pairs, into + 2 * pairs);
}

void rotate_halves(const float* x, const float* cosines, const float* sines, size_t half, float* into) {
  using simd::load;
  for (size_t i = 0; i < half; i += simd::lanes) {
    const size_t j = half + i;
    simd::store_first(into + i, half - i, load(x + i) * load(cosines + i) - load(x + j) * load(sines + i));
    simd::store_first(into + j, half - i, load(x + j) * load(cosines + j) + load(x + i) * load(sines + j));
  }
}

}  // namespace firecrest
