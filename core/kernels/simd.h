#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

// Four lanes on the compiler's vector types, so that kernels also run natively, under the sanitizers.
// Arithmetic and comparisons are the built-in operators; a comparison gives a mask of all ones or zeros.

namespace firecrest::simd {

using F32x4 = float __attribute__((vector_size(16)));
using I32x4 = int32_t __attribute__((vector_size(16)));

inline constexpr size_t lanes = 4;

inline F32x4 splat(float value) { return F32x4{value, value, value, value}; }

inline F32x4 load(const float* from) {
  F32x4 value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline void store(float* into, F32x4 value) { std::memcpy(into, &value, sizeof value); }

/// The first `count` lanes, at most four, from memory and the others from `rest`.
inline F32x4 load_first(const float* from, size_t count, F32x4 rest = F32x4{}) {
  if (count > 0) rest[0] = from[0];
  if (count > 1) rest[1] = from[1];
  if (count > 2) rest[2] = from[2];
  if (count > 3) rest[3] = from[3];
  return rest;
}

inline void store_first(float* into, size_t count, F32x4 value) {
  if (count >= lanes) return store(into, value);
  if (count > 0) into[0] = value[0];
  if (count > 1) into[1] = value[1];
  if (count > 2) into[2] = value[2];
}

inline I32x4 bits_of(F32x4 value) { return reinterpret_cast<I32x4>(value); }
inline F32x4 from_bits(I32x4 bits) { return reinterpret_cast<F32x4>(bits); }

inline F32x4 select(I32x4 mask, F32x4 if_set, F32x4 otherwise) { return mask ? if_set : otherwise; }

/// a * b + c, rounded once or twice as the machine prefers.
inline F32x4 multiply_add(F32x4 a, F32x4 b, F32x4 c) {
#ifdef __wasm_relaxed_simd__
  return reinterpret_cast<F32x4>(wasm_f32x4_relaxed_madd(bits_of(a), bits_of(b), bits_of(c)));
#else
  return a * b + c;
#endif
}

/// One instruction each, unlike IEEE's maximum and minimum. NaN in `x` stays; NaN in `bound` is ignored.
inline F32x4 at_least(F32x4 x, F32x4 bound) { return select(x < bound, bound, x); }
inline F32x4 at_most(F32x4 x, F32x4 bound) { return select(bound < x, bound, x); }

/// No optimiser sees that these are zeros, yet it may load them ahead of a loop.
extern const I32x4 opaque_zeros;

/// A literal that is made once, ahead of the loop that uses it. V8 would rebuild it at every use.
inline F32x4 hoisted(F32x4 literal) { return from_bits(bits_of(literal) | opaque_zeros); }

inline F32x4 abs(F32x4 x) { return from_bits(bits_of(x) & bits_of(hoisted(from_bits(I32x4{} + INT32_MAX)))); }

inline F32x4 sqrt(F32x4 x) {
#ifdef __wasm_simd128__
  return reinterpret_cast<F32x4>(wasm_f32x4_sqrt(bits_of(x)));
#else
  return F32x4{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]), __builtin_sqrtf(x[3])};
#endif
}

inline float sum_of_lanes(F32x4 x) { return (x[0] + x[1]) + (x[2] + x[3]); }

/// NaN is ignored, unless it is in the first lane.
inline float largest_lane(F32x4 x) {
  x = at_least(x, __builtin_shufflevector(x, x, 2, 3, 0, 1));
  return at_least(x, __builtin_shufflevector(x, x, 1, 0, 3, 2))[0];
}

/// The rows of a 4x4 matrix become its columns.
inline void transpose(F32x4 (&rows)[lanes]) {
  const F32x4 a = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const F32x4 b = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const F32x4 c = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const F32x4 d = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  rows[0] = __builtin_shufflevector(a, c, 0, 1, 4, 5);
  rows[1] = __builtin_shufflevector(a, c, 2, 3, 6, 7);
  rows[2] = __builtin_shufflevector(b, d, 0, 1, 4, 5);
  rows[3] = __builtin_shufflevector(b, d, 2, 3, 6, 7);
}

/// Has the value computed right here. LLVM takes WebAssembly to have any number of registers, and puts off
/// arithmetic until all loads are done. The engine keeps that order, and spills the sums: half the speed.
template <typename Value>
[[gnu::always_inline]] inline void pin([[maybe_unused]] Value& value) {
#ifdef __wasm__
  asm volatile("" : "+r"(value));
#endif
}

}  // namespace firecrest::simd
