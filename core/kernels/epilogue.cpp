#include "core/kernels/epilogue.h"

namespace firecrest {

void add_and_clamp(std::span<float> y, const float* residual, Clamp clamp) {
  using namespace simd;
  float* values = y.data();
  const size_t whole = y.size() / lanes * lanes;
  if (residual) {
    for (size_t i = 0; i < whole; i += lanes) store(values + i, clamp(load(values + i) + load(residual + i)));
  } else {
    for (size_t i = 0; i < whole; i += lanes) store(values + i, clamp(load(values + i)));
  }
  for (size_t i = whole; i < y.size(); ++i) y[i] = clamp(splat(residual ? y[i] + residual[i] : y[i]))[0];
}

void scale_and_add(std::span<float> y, float alpha, float beta, const float* c, size_t c_stride) {
  for (size_t i = 0; i < y.size(); ++i) y[i] = alpha * y[i] + (c ? beta * c[i * c_stride] : 0);
}

void fill_with_bias(std::span<float> y, const float* bias, size_t columns) {
  for (size_t row = 0; row < y.size(); row += columns) {
    for (size_t i = 0; i < columns; ++i) y[row + i] = bias ? bias[i] : 0;
  }
}

}  // namespace firecrest
