#pragma once

#include <algorithm>

#include "core/kernels/simd_bytes.h"

// Relaxed SIMD's products of bytes. The first operand is signed. The specification fixes the result only
// where the second is below 128. Natively they are imitated, so that the kernels run under the sanitizers.

namespace firecrest::simd {

#if defined(__wasm__) && !defined(__wasm_relaxed_simd__)
inline constexpr bool has_byte_dot = false;
#else
inline constexpr bool has_byte_dot = true;
#endif

/// What the machine makes of a second operand that uses all eight bits.
enum class ByteDot : uint8_t {
  /// Nothing that can be relied on.
  none,
  /// `dot_byte_pairs` takes it as unsigned, and saturates at 16 bits: x86.
  unsigned_pairs,
  /// `dot_byte_quads` is exact, and is one instruction: x86 with VNNI, and Arm.
  unsigned_quads,
  signed_quads,
};

/// Tries the instructions on extreme operands, once.
ByteDot probe_byte_dot();

/// The sums of neighbouring products.
inline I16x8 dot_byte_pairs(I32x4 a, I32x4 b) {
#ifdef __wasm_relaxed_simd__
  return reinterpret_cast<I16x8>(wasm_i16x8_relaxed_dot_i8x16_i7x16(a, b));
#else
  const auto product = [&](size_t i) {
    return static_cast<int8_t>(reinterpret_cast<U8x16>(a)[i]) * reinterpret_cast<U8x16>(b)[i];
  };
  I16x8 sums{};
  for (size_t i = 0; i < 2 * lanes; ++i)
    sums[i] = std::clamp(product(2 * i) + product(2 * i + 1), -32768, 32767);
  return sums;
#endif
}

/// Adds four neighbouring products to each sum. `imitated` matters only natively.
inline U32x4 dot_byte_quads(I32x4 a, I32x4 b, U32x4 sums, [[maybe_unused]] ByteDot imitated) {
#ifdef __wasm_relaxed_simd__
  return reinterpret_cast<U32x4>(
      wasm_i32x4_relaxed_dot_i8x16_i7x16_add(a, b, reinterpret_cast<v128_t>(sums)));
#else
  for (size_t i = 0; i < 4 * lanes; ++i) {
    const uint8_t byte = reinterpret_cast<U8x16>(b)[i];
    sums[i / 4] += static_cast<int8_t>(reinterpret_cast<U8x16>(a)[i]) *
                   (imitated == ByteDot::signed_quads ? static_cast<int8_t>(byte) : byte);
  }
  return sums;
#endif
}

/// Four bytes, in every lane.
inline I32x4 splat_quad(const void* from) { return I32x4{} + load_as<int32_t>(from); }

/// A word in every lane, as `hoisted` gives it.
inline I32x4 hoisted_words(int32_t word) { return (I32x4{} + word) | opaque_zeros; }

}  // namespace firecrest::simd
