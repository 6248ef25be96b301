#include "core/base/half.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace firecrest {
namespace {

/// Rounds once, straight from double: going through float32 would round twice.
uint16_t encode(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int infinity = (2 * bias + 1) << fraction_bits;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return static_cast<uint16_t>(sign | infinity | 1 << (fraction_bits - 1));
  if (value == 0) return static_cast<uint16_t>(sign);
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  if (exponent > bias) return static_cast<uint16_t>(sign | infinity);
  // The significand's leading 1, or a carry out of rounding, adds itself to the exponent field.
  const auto significand =
      static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
  return static_cast<uint16_t>(sign | (((exponent + bias - 1) << fraction_bits) + significand));
}

}  // namespace

Float16 Float16::nearest(double value) { return {encode(value, 10)}; }

float Float16::to_float() const {
  const uint32_t sign = static_cast<uint32_t>(bits & 0x8000) << 16;
  const uint32_t magnitude = static_cast<uint32_t>(bits & 0x7fff) << 13;
  if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | 0x7f800000 | magnitude);
  // The multiplication moves the exponent's bias and normalises subnormal numbers.
  return std::bit_cast<float>(sign | magnitude) * 0x1p112F;
}

BFloat16 BFloat16::nearest(double value) { return {encode(value, 7)}; }

float BFloat16::to_float() const { return std::bit_cast<float>(static_cast<uint32_t>(bits) << 16); }

}  // namespace firecrest
