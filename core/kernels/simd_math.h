#pragma once

#include "core/kernels/simd.h"

// Transcendental functions on four lanes, each within a few units in the last place, and right for NaN and
// the infinities. The coefficients are minimax fits of the relative error.

namespace firecrest::simd {

/// V8 rebuilds a literal vector at every use, which takes longer than the arithmetic. This is not const, so
/// that the compiler must load it.
template <float Value>
inline F32x4 stored = {Value, Value, Value, Value};

/// Horner's rule, highest power first.
template <float Highest, float... Lower>
[[gnu::always_inline]] inline F32x4 polynomial(F32x4 x) {
  F32x4 sum = stored<Highest>;
  ((sum = multiply_add(sum, x, stored<Lower>)), ...);
  return sum;
}

/// e^x is `fraction` * 2^`power`.
struct SplitExponential {
  F32x4 fraction;
  I32x4 power;
};

/// For |x| below 2^21.
[[gnu::always_inline]] inline SplitExponential split_exponential(F32x4 x) {
  // Adding this rounds to an integer, which is left in the low bits.
  const F32x4 rounder = stored<0x1.8p23F>;
  const F32x4 shifted = multiply_add(x, stored<1.44269504F>, rounder);
  const F32x4 power = shifted - rounder;
  // ln 2 in two parts, the first so short that its product with `power` is exact.
  const F32x4 rest =
      multiply_add(power, stored<-1.42860677e-6F>, multiply_add(power, stored<-0.693145752F>, x));
  return {
      polynomial<0.00138145625F, 0.0083687391F, 0.0416683901F, 0.166665204F, 0.499999934F, 1.0F, 1.0F>(rest),
      (bits_of(shifted) & 0x7fffff) - 0x400000};
}

/// 2^power, for a power from -126 to 127. It is 0 at -127.
inline F32x4 power_of_two(I32x4 power) { return from_bits(((power + 127) & 0xff) << 23); }

/// The cheaper form for x <= 0, as in softmax. Results below about 1e-38 are 0.
[[gnu::always_inline]] inline F32x4 exp_of_nonpositive(F32x4 x) {
  const auto [fraction, power] = split_exponential(at_least(x, stored<-88.0F>));
  return fraction * power_of_two(power);
}

[[gnu::always_inline]] inline F32x4 exp(F32x4 x) {
  const auto [fraction, power] = split_exponential(at_most(at_least(x, stored<-105.0F>), stored<89.0F>));
  // Two factors, since 2^power alone would overflow or underflow before the result does.
  const I32x4 half = power >> 1;
  return fraction * power_of_two(half) * power_of_two(power - half);
}

inline F32x4 with_sign_of(F32x4 magnitude, F32x4 sign) {
  return from_bits(bits_of(magnitude) | (bits_of(sign) & INT32_MIN));
}

[[gnu::always_inline]] inline F32x4 erf(F32x4 x) {
  // From here on erf rounds to 1, and it must be exactly that: GELU multiplies 1 + erf by a large x.
  const F32x4 limit = stored<3.92F>;
  const F32x4 size = abs(x);
  const F32x4 square = x * x;
  const F32x4 above =
      polynomial<2.05005288e-06F, 0.00028488279F, 0.00376568524F, 0.052748923F, 0.190408249F, 1.12837915F>(
          square);
  const F32x4 below =
      polynomial<3.80913655e-05F, 0.00116254947F, 0.0149693524F, 0.114109816F, 0.502077658F, 1.0F>(square);
  return with_sign_of(select(size >= limit, stored<1.0F>, at_most(size * above / below, stored<1.0F>)), x);
}

[[gnu::always_inline]] inline F32x4 tanh(F32x4 x) {
  const F32x4 size = abs(x);
  const F32x4 square = x * x;
  // Near zero the exponential form cancels.
  const F32x4 series =
      polynomial<-0.00571696812F, 0.0206505221F, -0.0537434793F, 0.133314911F, -0.333332839F>(square);
  const F32x4 decay = exp_of_nonpositive(size * -2.0F);
  return with_sign_of(
      select(size < 0.625F, multiply_add(size * square, series, size), (1.0F - decay) / (1.0F + decay)), x);
}

}  // namespace firecrest::simd
