// One row times packed 4-bit or 8-bit weights, in integers. Each short stretch of the row is scaled to 23
// bits, which is as fine as its largest float, and is cut into three signed bytes. The weights are read as
// nibbles, for which the products of bytes are exact on every machine.

#include "core/kernels/block_weights.h"
#include "core/kernels/panel.h"
#include "core/kernels/simd_math.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::I16x8;
using simd::I32x4;
using simd::lanes;
using simd::U32x4;

constexpr size_t digits = 3;
/// For a line of eight nibbles: each digit of the factors of the even ones, and of the odd ones.
constexpr size_t line_words = 2 * digits;
/// With more, 16-bit sums could overflow, and their 32-bit total too.
constexpr size_t max_stretch_lines = 4;

/// The factors of a line's nibbles. Two nibbles make an 8-bit weight.
PanelRow line_factors(const float* a, size_t k, size_t depth, size_t bits) {
  const size_t count = k < depth ? std::min(depth - k, 32 / bits) : 0;
  const PanelRow values = load_row(a + std::min(k, depth), count);
  if (bits == 4) return values;
  const F32x4 high = values.low * 16;
  return {__builtin_shufflevector(values.low, high, 0, 4, 1, 5),
          __builtin_shufflevector(values.low, high, 2, 6, 3, 7)};
}

/// The lowest three bytes of each lane are the digits.
simd::U8x16 to_digits(F32x4 x, float factor) {
  const F32x4 rounder = simd::stored<0x1.8p23F>;
  const U32x4 whole = reinterpret_cast<U32x4>(x * factor + rounder) - reinterpret_cast<U32x4>(rounder);
  return reinterpret_cast<simd::U8x16>((whole + 0x8080) ^ 0x8080);
}

/// The sums of one stretch, for half of a panel.
template <bool InPairs>
struct DigitSums {
  [[gnu::always_inline]] void add(size_t digit, I32x4 even, I32x4 even_nibbles, I32x4 odd,
                                  I32x4 odd_nibbles) {
    U32x4& sum = sums[digit];
    if constexpr (InPairs) {
      sum = reinterpret_cast<U32x4>(reinterpret_cast<I16x8>(sum) + (simd::dot_byte_pairs(even, even_nibbles) +
                                                                    simd::dot_byte_pairs(odd, odd_nibbles)));
    } else {
      constexpr auto any = simd::ByteDot::signed_quads;
      sum = simd::dot_byte_quads(odd, odd_nibbles, simd::dot_byte_quads(even, even_nibbles, sum, any), any);
    }
    simd::pin(sum);
  }

  [[gnu::always_inline]] F32x4 total() const {
    const auto widened = [&](size_t digit) {
      if (!InPairs) return sums[digit];
      return simd::dot_pairs(reinterpret_cast<I16x8>(sums[digit]),
                             reinterpret_cast<I16x8>(simd::hoisted_words(0x10001)));
    };
    return simd::to_floats(widened(0) + (widened(1) << 8) + (widened(2) << 16));
  }

  U32x4 sums[digits] = {};
};

}  // namespace

size_t BlockWeights::stretch_lines() const {
  return field_lines() % max_stretch_lines == 0 ? max_stretch_lines : 2;
}

size_t BlockWeights::digit_words() const {
  return blocks_ * (field_lines() * line_words + field_lines() / stretch_lines() + 1);
}

// A stretch becomes its digits and then its unit. A block ends with its sum, for the zero point.
void BlockWeights::prepare_digits(const float* a, float* prepared) const {
  const size_t line_fields = 32 / bits_;
  const size_t lines = stretch_lines();
  for (size_t k = 0; k < depth_;) {
    F32x4 sum{};
    for (const size_t end = k + block_size_; k < end;) {
      PanelRow factors[max_stretch_lines];
      // The floor keeps the unit's inverse finite.
      F32x4 largest = simd::stored<1e-30F>;
#pragma GCC unroll 1
      for (size_t line = 0; line < lines; ++line, k += line_fields) {
        const auto [low, high] = factors[line] = line_factors(a, k, depth_, bits_);
        largest = simd::at_least(simd::at_least(largest, simd::abs(low)), simd::abs(high));
        sum += bits_ == 4 ? low + high : __builtin_shufflevector(low, high, 0, 2, 4, 6);
      }
      const float unit = simd::largest_lane(largest) * (1 / 0x1.fffp21F);
#pragma GCC unroll 1
      for (size_t line = 0; line < lines; ++line, prepared += line_words) {
        const simd::U8x16 low = to_digits(factors[line].low, 1 / unit);
        const simd::U8x16 high = to_digits(factors[line].high, 1 / unit);
        const simd::U8x16 first =
            __builtin_shufflevector(low, high, 0, 8, 16, 24, 4, 12, 20, 28, 1, 9, 17, 25, 5, 13, 21, 29);
        const simd::U8x8 last = __builtin_shufflevector(low, high, 2, 10, 18, 26, 6, 14, 22, 30);
        std::memcpy(prepared, &first, sizeof first);
        std::memcpy(prepared + lanes, &last, sizeof last);
      }
      *prepared++ = unit;
    }
    *prepared++ = simd::sum_of_lanes(sum);
  }
}

template <bool InPairs>
PanelRow BlockWeights::multiply_digits(const float* prepared, size_t first_column) const {
  const I32x4 mask = simd::hoisted_words(0x0f0f0f0f);
  const size_t stretch_words = stretch_lines() * panel_columns;
  const size_t block_words = block_lines() * panel_columns;
  const uint32_t* block = block_at(first_column, 0);
  PanelRow total{};
  for (size_t left = blocks_; left > 0; --left, block += block_words) {
    PanelRow dot{};
    for (const uint32_t* line = block + header_lines() * panel_columns; line != block + block_words;) {
      DigitSums<InPairs> low;
      DigitSums<InPairs> high;
#pragma GCC unroll 1
      for (const uint32_t* end = line + stretch_words; line != end;
           line += panel_columns, prepared += line_words) {
        simd::pin(line);
        simd::pin(prepared);
        const I32x4 words[] = {simd::load_as<I32x4>(line), simd::load_as<I32x4>(line + lanes)};
        const I32x4 nibbles[] = {words[0] & mask, words[0] >> 4 & mask, words[1] & mask,
                                 words[1] >> 4 & mask};
        for (size_t digit = 0; digit < digits; ++digit) {
          const I32x4 even = simd::splat_quad(prepared + 2 * digit);
          const I32x4 odd = simd::splat_quad(prepared + 2 * digit + 1);
          low.add(digit, even, nibbles[0], odd, nibbles[1]);
          high.add(digit, even, nibbles[2], odd, nibbles[3]);
        }
      }
      const F32x4 unit = simd::splat(*prepared++);
      dot = {simd::multiply_add(low.total(), unit, dot.low),
             simd::multiply_add(high.total(), unit, dot.high)};
    }
    add_block(block, dot, *prepared++, total);
  }
  return total;
}

template PanelRow BlockWeights::multiply_digits<false>(const float*, size_t) const;
template PanelRow BlockWeights::multiply_digits<true>(const float*, size_t) const;

}  // namespace firecrest
