#include "core/kernels/quantization.h"

#include <bit>

// Flipping the top bit of an int8 adds 128 to it, so one unsigned loop serves both dtypes. The loops are
// plain enough for the compiler to vectorise.

namespace firecrest {
namespace {

template <typename From, typename Into, typename Convert>
void convert_all(const ByteQuantization& form, const From* __restrict x, Into* __restrict y, size_t begin,
                 size_t end, const Convert& convert) {
  const int flip = form.is_signed ? 0x80 : 0;
  const auto [outer, length, inner] = form.split;
  const float* scales = form.scales;
  const uint8_t* zero_points = form.zero_points;
  const auto zero_point = [&](size_t at) {
    return static_cast<float>((zero_points ? zero_points[at] : 0) ^ flip);
  };
  const size_t run = inner == 1 ? length : inner;
  for (size_t i = begin; i < end;) {
    const size_t start = i / run * run;
    const size_t stop = std::min(start + run, end);
    if (inner == 1) {
      for (; i < stop; ++i) y[i] = convert(x[i], scales[i - start], zero_point(i - start), flip);
    } else {
      const float scale = scales[i / inner % length];
      const float zero = zero_point(i / inner % length);
      for (; i < stop; ++i) y[i] = convert(x[i], scale, zero, flip);
    }
  }
}

}  // namespace

void quantize_bytes(const ByteQuantization& form, const float* x, uint8_t* y, size_t begin, size_t end) {
  convert_all(form, x, y, begin, end, [](float value, float scale, float zero, int flip) {
    // Adding this rounds to an even integer, which is then in the lowest bits.
    constexpr float rounder = 0x1.8p23F;
    float quotient = value / scale;
    quotient = -zero < quotient ? quotient : -zero;
    quotient = 255 - zero < quotient ? 255 - zero : quotient;
    return static_cast<uint8_t>(std::bit_cast<int32_t>(quotient + rounder + zero) ^ flip);
  });
}

void dequantize_bytes(const ByteQuantization& form, const uint8_t* x, float* y, size_t begin, size_t end) {
  convert_all(form, x, y, begin, end, [](uint8_t value, float scale, float zero, int flip) {
    return (static_cast<float>(value ^ flip) - zero) * scale;
  });
}

}  // namespace firecrest
