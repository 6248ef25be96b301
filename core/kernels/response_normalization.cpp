#include "core/kernels/response_normalization.h"

#include "core/kernels/formula.h"

namespace firecrest {
namespace {

using simd::F32x4;

F32x4 raise(F32x4 base, float exponent) {
  // Nearly every model has one of these two.
  if (exponent == 0.75F) return simd::sqrt(base) * simd::sqrt(simd::sqrt(base));
  if (exponent == 0.5F) return simd::sqrt(base);
  return formula::pow(formula::Lanes(base), formula::Lanes(exponent)).values;
}

}  // namespace

void normalize_response_planes(const ResponseNormalization& norm, const float* x, float* y, size_t begin,
                               size_t end) {
  const size_t pixels = norm.split.inner;
  const F32x4 scale = simd::splat(norm.alpha / static_cast<float>(norm.size));
  const F32x4 bias = simd::splat(norm.bias);
  const float beta = norm.beta;
  for (size_t plane = begin; plane < end; ++plane) {
    const size_t channel = plane % norm.split.length;
    const size_t first = plane - std::min(channel, (norm.size - 1) / 2);
    const size_t last = plane + std::min(norm.split.length - 1 - channel, norm.size / 2);
    for (size_t pixel = 0; pixel < pixels; pixel += simd::lanes) {
      F32x4 squares = {};
      for (size_t neighbour = first; neighbour <= last; ++neighbour) {
        const F32x4 value = simd::load(x + neighbour * pixels + pixel);
        squares = simd::multiply_add(value, value, squares);
      }
      const size_t offset = plane * pixels + pixel;
      const F32x4 result = simd::load(x + offset) / raise(simd::multiply_add(scale, squares, bias), beta);
      if (pixels - pixel >= simd::lanes) {
        simd::store(y + offset, result);
      } else {
        simd::store_first(y + offset, pixels - pixel, result);
      }
    }
  }
}

}  // namespace firecrest
