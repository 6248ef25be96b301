#pragma once

#include "core/kernels/simd.h"

// Eight bytes at a time, between memory and wider lanes. Flipping the top bit of an int8 adds 128 to it and
// to its zero point alike, so unsigned code serves both dtypes.

namespace firecrest::simd {

using I8x8 = int8_t __attribute__((vector_size(8)));
using U8x8 = uint8_t __attribute__((vector_size(8)));
using U8x16 = uint8_t __attribute__((vector_size(16)));
using I16x8 = int16_t __attribute__((vector_size(16)));
/// For sums that may wrap.
using U32x4 = uint32_t __attribute__((vector_size(16)));

template <typename Vector>
Vector load_as(const void* from) {
  Vector value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline I16x8 load_signed_bytes(const int8_t* from) {
#ifdef __wasm_simd128__
  return reinterpret_cast<I16x8>(wasm_i16x8_load8x8(from));
#else
  return __builtin_convertvector(load_as<I8x8>(from), I16x8);
#endif
}

/// Each byte with the bits of `flip` flipped, less `zero`.
inline I16x8 load_centred_bytes(const uint8_t* from, int16_t flip, int16_t zero) {
#ifdef __wasm_simd128__
  return (reinterpret_cast<I16x8>(wasm_u16x8_load8x8(from)) ^ flip) - zero;
#else
  return (__builtin_convertvector(load_as<U8x8>(from), I16x8) ^ flip) - zero;
#endif
}

/// The sums of neighbouring products. Unlike relaxed SIMD's, it is exact for all operands on every machine.
inline U32x4 dot_pairs(I16x8 a, I16x8 b) {
#ifdef __wasm_simd128__
  return reinterpret_cast<U32x4>(
      wasm_i32x4_dot_i16x8(reinterpret_cast<v128_t>(a), reinterpret_cast<v128_t>(b)));
#else
  U32x4 sums{};
  for (size_t i = 0; i < lanes; ++i) sums[i] = a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1];
  return sums;
#endif
}

template <typename Integers>
F32x4 to_floats(Integers values) {
  return __builtin_convertvector(reinterpret_cast<I32x4>(values), F32x4);
}

/// Rounds to even, adds a zero point and saturates, after a clamp of its own. NaN becomes the lowest value.
class ByteRounder {
 public:
  /// `zero` is flipped already.
  ByteRounder(int flip, int zero, float low, float high)
      : low_(splat(within_range(low, zero))),
        high_(splat(within_range(high, zero))),
        offset_(bits_of(splat(rounder)) - zero),
        flips_(0x0101010101010101ULL * flip) {}

  /// Eight bytes, the first in the lowest bits.
  uint64_t operator()(F32x4 first, F32x4 second) const {
    const I32x4 a = rounded(first);
    const I32x4 b = rounded(second);
#ifdef __wasm_simd128__
    const v128_t words = wasm_i16x8_narrow_i32x4(a, b);
    return wasm_u64x2_extract_lane(wasm_u8x16_narrow_i16x8(words, words), 0) ^ flips_;
#else
    uint64_t bytes = 0;
    for (size_t i = 0; i < lanes; ++i) bytes |= (uint64_t{1} * a[i] | uint64_t{1} * b[i] << 32) << 8 * i;
    return bytes ^ flips_;
#endif
  }

 private:
  /// Adding this rounds to an even integer, which is then in the lowest bits.
  static constexpr float rounder = 0x1.8p23F;

  static float within_range(float bound, int zero) {
    const auto lowest = static_cast<float>(-zero);
    return bound > lowest ? (bound < lowest + 255 ? bound : lowest + 255) : lowest;
  }

  I32x4 rounded(F32x4 x) const { return bits_of(at_most(at_least(low_, x), high_) + rounder) - offset_; }

  F32x4 low_;
  F32x4 high_;
  I32x4 offset_;
  uint64_t flips_;
};

/// The first `count` of eight bytes, or all of them.
inline void store_bytes(uint8_t* into, size_t count, uint64_t bytes) {
  if (count >= sizeof bytes) {
    std::memcpy(into, &bytes, sizeof bytes);
    return;
  }
#pragma GCC unroll 1
  for (size_t i = 0; i < count; ++i, bytes >>= 8) into[i] = static_cast<uint8_t>(bytes);
}

}  // namespace firecrest::simd
