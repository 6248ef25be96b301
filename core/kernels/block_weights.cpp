#include "core/kernels/block_weights.h"

#include <algorithm>
#include <bit>

#include "core/base/tensor.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::I32x4;
using simd::lanes;
using simd::to_floats;

PanelRow load_bias(const float* bias, size_t first_column, size_t width) {
  return bias ? load_row(bias + first_column, width) : PanelRow{};
}

/// The sum of field times factor over some lines. A field is masked where it lies in its half of the word,
/// and the factor makes up for that, which saves a shift for each.
template <size_t Bits>
[[gnu::always_inline]] inline PanelRow dot_fields(const uint32_t* line, const uint32_t* end,
                                                  const float* factors) {
  constexpr size_t half = 16 / Bits;
  PanelRow sums[2] = {};
#pragma GCC unroll 1
  for (; line != end; line += panel_columns, factors += 2 * half) {
    simd::pin(factors);
    const auto low = simd::load_as<I32x4>(line);
    const auto high = simd::load_as<I32x4>(line + lanes);
#pragma GCC unroll 16
    for (size_t field = 0; field < 2 * half; ++field) {
      const int shift = field < half ? 0 : 16;
      const I32x4 mask = simd::hoisted_words(((1 << Bits) - 1) << (field % half * Bits));
      const F32x4 factor = simd::splat(factors[field]);
      PanelRow& sum = sums[field % 2];
      sum = {simd::multiply_add(to_floats((low >> shift) & mask), factor, sum.low),
             simd::multiply_add(to_floats((high >> shift) & mask), factor, sum.high)};
      simd::pin(sum.low);
      simd::pin(sum.high);
    }
  }
  return {sums[0].low + sums[1].low, sums[0].high + sums[1].high};
}

}  // namespace

void dequantize_row(const BlockedRows& rows, size_t row, float* into) {
  for (size_t block = 0, at = 0; at < rows.length; ++block) {
    const float scale = rows.scale(row, block);
    const float zero_point = rows.zero_point(row, block);
    const size_t end = std::min(at + rows.block_size, rows.length);
#pragma GCC unroll 1
    for (; at < end; ++at)
      into[at] = (static_cast<float>(rows.values[row * rows.value_stride + at]) - zero_point) * scale;
  }
}

BlockWeights::BlockWeights(const BlockedRows& columns, size_t count, simd::ByteDot byte_dot)
    : depth_(columns.length),
      columns_(count),
      bits_(columns.values.bits),
      block_size_(columns.block_size),
      blocks_(columns.blocks()),
      has_zero_points_(columns.real_zero_points || columns.zero_points.bytes),
      usual_zero_point_(columns.usual_zero_point),
      byte_dot_(byte_dot) {
  const size_t padded = (count + panel_columns - 1) / panel_columns * panel_columns;
  packed_ = Buffer(byte_size(
      DType::uint32, Ints{static_cast<int64_t>(padded), static_cast<int64_t>(blocks_ * block_lines())}));
  const size_t block_bytes = block_size_ * bits_ / 8;
  for (size_t column = 0; column < padded; ++column) {
    // The columns that fill up the last panel are computed and never stored.
    const size_t row = std::min(column, count - 1);
    const auto* from = static_cast<const uint8_t*>(columns.values.bytes) + row * blocks_ * block_bytes;
    uint32_t* into = block_at(column - column % panel_columns, 0) + column % panel_columns;
    for (size_t block = 0; block < blocks_; ++block) {
      into[0] = std::bit_cast<uint32_t>(columns.scale(row, block));
      if (has_zero_points_) into[panel_columns] = std::bit_cast<uint32_t>(columns.zero_point(row, block));
      into += header_lines() * panel_columns;
      for (const uint8_t* end = from + block_bytes; from != end; from += sizeof *into, into += panel_columns)
        std::memcpy(into, from, sizeof *into);
    }
  }
}

uint32_t* BlockWeights::block_at(size_t first_column, size_t block) const {
  return reinterpret_cast<uint32_t*>(packed_.data()) +
         (first_column * blocks_ + block * panel_columns) * block_lines();
}

// Each block becomes its factors and then its sum, by which the zero point is taken off all at once.
void BlockWeights::prepare_factors(const float* a, float* prepared) const {
  float undo_place[8];
  for (size_t field = 0; field < 8; ++field)
    undo_place[field] = 1 / static_cast<float>(1 << field * bits_ % 16);
  for (size_t start = 0; start < depth_; start += block_size_) {
    F32x4 sum{};
    for (size_t k = start; k < start + block_size_; k += lanes, prepared += lanes) {
      const F32x4 values = k < depth_ ? simd::load_first(a + k, depth_ - k) : F32x4{};
      sum += values;
      simd::store(prepared, values * simd::load(undo_place + k % 8));
    }
    *prepared++ = simd::sum_of_lanes(sum);
  }
}

template <size_t Bits>
PanelRow BlockWeights::multiply_factors(const float* prepared, size_t first_column) const {
  const size_t block_words = block_lines() * panel_columns;
  const uint32_t* block = block_at(first_column, 0);
  PanelRow total{};
  for (size_t left = blocks_; left > 0; --left, block += block_words, prepared += block_size_ + 1) {
    add_block(block, dot_fields<Bits>(block + header_lines() * panel_columns, block + block_words, prepared),
              prepared[block_size_], total);
  }
  return total;
}

size_t BlockWeights::prepared_size() const {
  return uses_digits() ? digit_words() : blocks_ * (block_size_ + 1);
}

bool BlockWeights::prepare_row(const float* a, float* prepared) const {
  uses_digits() ? prepare_digits(a, prepared) : prepare_factors(a, prepared);
  // Each block ends with its sum.
  float total = 0;
  for (size_t block = 1; block <= blocks_; ++block)
    total += prepared[block * (prepared_size() / blocks_) - 1];
  return std::isfinite(total);
}

void BlockWeights::multiply_row(const float* prepared, const float* bias, size_t first_column,
                                float* result) const {
  auto multiply = bits_ == 4   ? &BlockWeights::multiply_factors<4>
                  : bits_ == 8 ? &BlockWeights::multiply_factors<8>
                               : &BlockWeights::multiply_factors<2>;
  if (uses_digits()) {
    multiply = byte_dot_ == simd::ByteDot::unsigned_pairs ? &BlockWeights::multiply_digits<true>
                                                          : &BlockWeights::multiply_digits<false>;
  }
  const PanelRow sums = (this->*multiply)(prepared, first_column);
  const size_t width = std::min(panel_columns, columns_ - first_column);
  const PanelRow start = load_bias(bias, first_column, width);
  store_row(result + first_column, width, {start.low + sums.low, start.high + sums.high});
}

void BlockWeights::multiply_rows(const float* a, size_t rows, const float* bias, size_t first_column,
                                 float* result) const {
  alignas(PanelRow) float weights[panel_depth * panel_columns];
  Panels panel{weights, std::min(panel_columns, columns_ - first_column)};
  result += first_column;
  const PanelRow start = load_bias(bias, first_column, panel.columns);
  for (size_t row = 0; row < rows; ++row) store_row(result + row * columns_, panel.columns, start);

  const int bits = static_cast<int>(bits_);
  const size_t line_fields = 32 / bits_;
  const I32x4 mask = I32x4{} + ((1 << bits) - 1);
  PanelRow scales{};
  PanelRow zeros{simd::splat(usual_zero_point_), simd::splat(usual_zero_point_)};
  const uint32_t* line = block_at(first_column, 0);
  size_t left_in_block = 0;
  for (size_t k = 0; k < depth_; k += panel_depth) {
    panel.run_length = std::min(panel_depth, depth_ - k);
    for (size_t at = 0; at < panel.run_length; left_in_block -= line_fields, line += panel_columns) {
      if (left_in_block == 0) {
        scales = simd::load_as<PanelRow>(line);
        if (has_zero_points_) zeros = simd::load_as<PanelRow>(line + panel_columns);
        line += header_lines() * panel_columns;
        left_in_block = block_size_;
      }
      I32x4 low = simd::load_as<I32x4>(line);
      I32x4 high = simd::load_as<I32x4>(line + lanes);
      for (const size_t end = at + line_fields; at < end; ++at, low >>= bits, high >>= bits) {
        store_row(weights + at * panel_columns, panel_columns,
                  {(to_floats(low & mask) - zeros.low) * scales.low,
                   (to_floats(high & mask) - zeros.high) * scales.high});
      }
    }
    firecrest::multiply_rows(a + k, depth_, rows, panel, {result, columns_, nullptr, result});
  }
}

}  // namespace firecrest
