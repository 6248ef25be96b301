#include "core/kernels/byte_dot.h"

namespace firecrest::simd {
namespace {

using Quad = int8_t[4];

/// Whether the instruction gives the true sums for these weights, with each of some extreme bytes.
bool is_exact(ByteDot form, const Quad& weights) {
  static constexpr uint8_t byte_quads[][4] = {{255, 255, 255, 255}, {128, 128, 128, 128}, {0, 255, 127, 129}};
  return std::ranges::all_of(byte_quads, [&](const uint8_t (&bytes)[4]) {
    int expected = 0;
    for (size_t i = 0; i < 4; ++i)
      expected += weights[i] * (form == ByteDot::signed_quads ? static_cast<int8_t>(bytes[i]) : bytes[i]);
    // Opaque, so that no compiler answers for the machine.
    const I32x4 a = splat_quad(weights) | opaque_zeros;
    const I32x4 b = splat_quad(bytes) | opaque_zeros;
    if (form != ByteDot::unsigned_pairs)
      return static_cast<int>(dot_byte_quads(a, b, U32x4{}, form)[0]) == expected;
    const I16x8 pairs = dot_byte_pairs(a, b);
    return pairs[0] + pairs[1] == expected;
  });
}

ByteDot try_instructions() {
  static constexpr Quad any[] = {{127, 127, 127, 127}, {-128, -128, -128, -128}, {127, -128, 1, -2}};
  static constexpr Quad within_16_bits[] = {{64, 64, 127, 1}, {-64, -64, -128, 0}, {127, -128, 1, -2}};
  for (const ByteDot form : {ByteDot::unsigned_quads, ByteDot::signed_quads, ByteDot::unsigned_pairs}) {
    const auto& weights = form == ByteDot::unsigned_pairs ? within_16_bits : any;
    if (std::ranges::all_of(weights, [&](const Quad& quad) { return is_exact(form, quad); })) return form;
  }
  return ByteDot::none;
}

}  // namespace

ByteDot probe_byte_dot() {
  static const ByteDot form = has_byte_dot ? try_instructions() : ByteDot::none;
  return form;
}

}  // namespace firecrest::simd
