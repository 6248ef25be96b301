#include "core/kernels/small_floats.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace firecrest {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Format {
  int fraction_bits;
  int bias;
  int sign_bit;
  /// The bits of the largest finite value, and of what lies beyond it when not saturating.
  int largest;
  int overflow;
  int nan;

  bool has_infinity() const { return overflow != nan && overflow != largest; }
  /// Those that lack it spell NaN with its bits.
  bool has_negative_zero() const { return nan != sign_bit || overflow == largest; }
};

Format format_of(DType dtype) {
  switch (dtype) {
    case DType::float8e4m3fn:
      return {3, 7, 0x80, 0x7e, 0x7f, 0x7f};
    case DType::float8e4m3fnuz:
      return {3, 8, 0x80, 0x7f, 0x80, 0x80};
    case DType::float8e5m2:
      return {2, 15, 0x80, 0x7b, 0x7c, 0x7e};
    case DType::float8e5m2fnuz:
      return {2, 16, 0x80, 0x7f, 0x80, 0x80};
    // float4e2m1 has no NaN, and ONNX turns one into negative zero.
    default:
      return {1, 1, 0x8, 0x7, 0x7, 0x8};
  }
}

constexpr int power_bias = 127;
constexpr uint8_t largest_power = 0xfe;
constexpr uint8_t power_nan = 0xff;

/// ONNX leaves negative values unspecified; they lose their sign.
uint8_t encode_power(double value, bool saturate, PowerRounding rounding) {
  const double magnitude = std::abs(value);
  if (std::isnan(value)) return power_nan;
  if (magnitude < 0x1p-127) return saturate ? 0 : power_nan;
  if (magnitude > 0x1p127) return saturate ? largest_power : power_nan;
  const int exponent = std::ilogb(magnitude);
  const double significand = std::ldexp(magnitude, -exponent);
  const bool rounds_up = rounding == PowerRounding::up
                             ? significand > 1
                             : rounding == PowerRounding::nearest && significand >= 1.5;
  return static_cast<uint8_t>(exponent + power_bias + (rounds_up ? 1 : 0));
}

/// The bits of a non-zero magnitude, as if the exponent field had no end.
int round_magnitude(double magnitude, const Format& format) {
  if (std::isinf(magnitude)) return format.largest + 1;
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  // The significand's leading 1, or a carry out of rounding, adds itself to the exponent field.
  const auto significand =
      static_cast<int>(std::nearbyint(std::ldexp(magnitude, format.fraction_bits - exponent)));
  return ((exponent + format.bias - 1) << format.fraction_bits) + significand;
}

}  // namespace

double decode_small_float(DType dtype, uint8_t bits) {
  if (dtype == DType::float8e8m0)
    return bits == power_nan ? not_a_number : std::ldexp(1.0, bits - power_bias);
  const Format format = format_of(dtype);
  if (bits == format.sign_bit && !format.has_negative_zero()) return -not_a_number;
  const int magnitude = bits & (format.sign_bit - 1);
  const double sign = (bits & format.sign_bit) != 0 ? -1 : 1;
  if (magnitude > format.largest) {
    const bool is_infinite = format.has_infinity() && magnitude == format.overflow;
    return std::copysign(is_infinite ? std::numeric_limits<double>::infinity() : not_a_number, sign);
  }
  const int exponent = std::max(magnitude >> format.fraction_bits, 1);
  const int significand = magnitude - ((exponent - 1) << format.fraction_bits);
  return sign * std::ldexp(significand, exponent - format.bias - format.fraction_bits);
}

uint8_t encode_small_float(DType dtype, double value, bool saturate, PowerRounding rounding) {
  if (dtype == DType::float8e8m0) return encode_power(value, saturate, rounding);
  const Format format = format_of(dtype);
  const int sign = std::signbit(value) ? format.sign_bit : 0;
  if (std::isnan(value)) return static_cast<uint8_t>(sign | format.nan);
  const int magnitude = value == 0 ? 0 : round_magnitude(std::abs(value), format);
  if (magnitude == 0 && !format.has_negative_zero()) return 0;
  if (magnitude > format.largest)
    return static_cast<uint8_t>(sign | (saturate ? format.largest : format.overflow));
  return static_cast<uint8_t>(sign | magnitude);
}

}  // namespace firecrest
