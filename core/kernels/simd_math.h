#pragma once

#include <limits>

#include "core/kernels/simd.h"

// Transcendental functions on four lanes, each within a few units in the last place, and right for NaN and
// the infinities. Coefficients that are not plain fractions are minimax fits of the relative error.

namespace firecrest::simd {

/// V8 rebuilds a literal vector at every use, which takes longer than the arithmetic. This must be loaded.
/// Without `volatile`, the linker's optimiser sees that nothing writes it, and makes it a literal again.
template <float Value>
inline volatile F32x4 stored = {Value, Value, Value, Value};

/// Horner's rule, highest power first.
template <float Highest, float... Lower>
[[gnu::always_inline]] inline F32x4 polynomial(F32x4 x) {
  F32x4 sum = stored<Highest>;
  ((sum = multiply_add(sum, x, stored<Lower>)), ...);
  return sum;
}

/// Adding this rounds to an integer, and leaves its biased exponent in the low bits.
inline constexpr float exponent_rounder = 0x1.8p23F + 127;

/// 2^n, given n + `exponent_rounder`, for n from -126 to 127. It is 0 at -127.
inline F32x4 power_of_two(F32x4 rounded) {
  using Bits = uint32_t __attribute__((vector_size(16)));
  return reinterpret_cast<F32x4>(reinterpret_cast<Bits>(rounded) << 23);
}

/// (e^x - 1 - x) / x^2, up to ln(2) / 2 in magnitude.
[[gnu::always_inline]] inline F32x4 exponential_tail(F32x4 x, F32x4 square) {
  // In parts that do not wait for each other: the time goes by the longest chain.
  const F32x4 high =
      multiply_add(square, stored<0.00138145625F>, polynomial<0.0083687391F, 0.0416683901F>(x));
  return multiply_add(high, square, polynomial<0.166665204F, 0.499999934F>(x));
}

/// ln(2) in two parts, the first so short that its product with an exponent is exact.
inline constexpr float ln2_high = 0.693145752F;
inline constexpr float ln2_low = 1.42860677e-6F;

/// e^x / 2^`power`, where that is the nearest power of two.
[[gnu::always_inline]] inline F32x4 exponential_fraction(F32x4 x, F32x4 power) {
  const F32x4 rest = multiply_add(power, stored<-ln2_low>, multiply_add(power, stored<-ln2_high>, x));
  const F32x4 square = rest * rest;
  return multiply_add(exponential_tail(rest, square), square, rest + stored<1.0F>);
}

/// The cheaper form for x <= 0, as in softmax. Results below about 1e-38 are 0.
[[gnu::always_inline]] inline F32x4 exp_of_nonpositive(F32x4 x) {
  x = at_least(x, stored<-88.0F>);
  const F32x4 rounded = multiply_add(x, stored<1.44269504F>, stored<exponent_rounder>);
  return exponential_fraction(x, rounded - stored<exponent_rounder>) * power_of_two(rounded);
}

[[gnu::always_inline]] inline F32x4 exp(F32x4 x) {
  x = at_most(at_least(x, stored<-105.0F>), stored<89.0F>);
  const F32x4 rounder = stored<exponent_rounder>;
  const F32x4 rounded = multiply_add(x, stored<1.44269504F>, rounder);
  const F32x4 power = rounded - rounder;
  // Two factors, since 2^power alone would overflow or underflow before the result does.
  const F32x4 half = multiply_add(power, stored<0.5F>, rounder);
  return exponential_fraction(x, power) * power_of_two(half) * power_of_two(rounded - (half - rounder));
}

[[gnu::always_inline]] inline F32x4 expm1(F32x4 x) {
  const F32x4 square = x * x;
  return select(square < stored<0.12F>, multiply_add(exponential_tail(x, square), square, x),
                exp(x) - stored<1.0F>);
}

[[gnu::always_inline]] inline F32x4 log(F32x4 x) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const I32x4 is_subnormal = x < stored<0x1p-126F>;
  const I32x4 bits = bits_of(abs(select(is_subnormal, x * stored<0x1p23F>, x)));
  // x is `fraction` times 2^`power`, with the fraction within a factor of sqrt(2) of 1.
  const I32x4 shift = (bits - bits_of(stored<0.707106781F>)) >> 23;
  const F32x4 fraction = from_bits(bits - (shift << 23));
  const F32x4 power = __builtin_convertvector(shift, F32x4) - select(is_subnormal, stored<23.0F>, F32x4{});
  // The logarithm of the fraction is 2 atanh(ratio).
  const F32x4 ratio = (fraction - stored<1.0F>) / (fraction + stored<1.0F>);
  const F32x4 series = ratio * polynomial<2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2.0F>(ratio * ratio);
  const F32x4 usual = multiply_add(power, stored<ln2_high>, multiply_add(power, stored<ln2_low>, series));
  // The square root is NaN or infinite just where the logarithm is, but for zero.
  const F32x4 special = select(x == F32x4{}, stored<-infinity>, sqrt(x));
  return select((x > F32x4{}) & (x < stored<infinity>), usual, special);
}

[[gnu::always_inline]] inline F32x4 log1p(F32x4 x) {
  const F32x4 sum = x + stored<1.0F>;
  // What rounding took from the sum. It is NaN where the logarithm is infinite.
  const F32x4 correction = (x - (sum - stored<1.0F>)) / sum;
  return log(sum) + select(abs(correction) < stored<1.0F>, correction, F32x4{});
}

/// Up to this magnitude, `turned_sine` takes off whole quarter turns exactly.
inline constexpr float largest_angle = 8192;

/// sin(x + `QuarterTurns` * pi / 2).
template <int QuarterTurns>
[[gnu::always_inline]] inline F32x4 turned_sine(F32x4 x) {
  const F32x4 rounder = stored<0x1.8p23F + QuarterTurns>;
  const F32x4 rounded = multiply_add(x, stored<0.636619772F>, rounder);
  const F32x4 turns = rounded - rounder;
  // pi / 2 in parts of eleven bits, and the rest.
  x = multiply_add(turns, stored<-0x1.fb4p-12F>, multiply_add(turns, stored<-0x1.92p0F>, x));
  x = multiply_add(turns, stored<-2.56334415e-12F>, multiply_add(turns, stored<-0x1.444p-24F>, x));
  const F32x4 square = x * x;
  const F32x4 sine = x * polynomial<1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1.0F>(square);
  const F32x4 cosine = polynomial<1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1.0F>(square);
  const F32x4 value = select((bits_of(rounded) << 31) < I32x4{}, cosine, sine);
  return select((bits_of(rounded) << 30) < I32x4{}, -value, value);
}

inline F32x4 with_sign_of(F32x4 magnitude, F32x4 sign) {
  return from_bits(bits_of(magnitude) | (bits_of(sign) & bits_of(stored<-0.0F>)));
}

[[gnu::always_inline]] inline F32x4 erf(F32x4 x) {
  // Here the quotient has passed 1. The result must be exactly that: GELU multiplies 1 + erf by a large x.
  x = at_most(at_least(x, stored<-4.2F>), stored<4.2F>);
  const F32x4 square = x * x;
  const F32x4 above =
      polynomial<2.05005288e-06F, 0.00028488279F, 0.00376568524F, 0.052748923F, 0.190408249F, 1.12837915F>(
          square);
  const F32x4 below =
      polynomial<3.80913655e-05F, 0.00116254947F, 0.0149693524F, 0.114109816F, 0.502077658F, 1.0F>(square);
  return at_most(at_least(x * above / below, stored<-1.0F>), stored<1.0F>);
}

[[gnu::always_inline]] inline F32x4 tanh(F32x4 x) {
  const F32x4 size = abs(x);
  const F32x4 square = x * x;
  // Near zero the exponential form cancels.
  const F32x4 series =
      polynomial<-0.00571696812F, 0.0206505221F, -0.0537434793F, 0.133314911F, -0.333332839F>(square);
  const F32x4 decay = exp_of_nonpositive(size * stored<-2.0F>);
  return with_sign_of(select(size < stored<0.625F>, multiply_add(size * square, series, size),
                             (stored<1.0F> - decay) / (stored<1.0F> + decay)),
                      x);
}

}  // namespace firecrest::simd
