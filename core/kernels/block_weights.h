#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/kernels/byte_dot.h"
#include "core/kernels/panel.h"

// Weights of 2, 4 or 8 bits, with a scale and a zero point for each block of them.

namespace firecrest {

/// Integers of a few bits, the first in the lowest bits of the first byte.
struct BitFields {
  const void* bytes = nullptr;
  size_t bits = 8;
  bool is_signed = false;

  int32_t operator[](size_t index) const {
    const uint64_t position = uint64_t{index} * bits;
    const int32_t field =
        (static_cast<const uint8_t*>(bytes)[position / 8] >> position % 8) & ((1 << bits) - 1);
    const int32_t sign = is_signed ? 1 << (bits - 1) : 0;
    return (field ^ sign) - sign;
  }
};

/// Rows that are each cut into blocks, as files store them.
struct BlockedRows {
  size_t length = 0;
  size_t block_size = 1;
  BitFields values;
  /// From one row to the next, in fields.
  size_t value_stride = 0;
  const float* scales = nullptr;
  /// Zero points are floats that lie as the scales do, or else fields, or else all the same.
  const float* real_zero_points = nullptr;
  BitFields zero_points;
  size_t zero_point_stride = 0;
  float usual_zero_point = 0;

  size_t blocks() const { return (length + block_size - 1) / block_size; }
  float scale(size_t row, size_t block) const { return scales[row * blocks() + block]; }
  float zero_point(size_t row, size_t block) const {
    if (real_zero_points) return real_zero_points[row * blocks() + block];
    return zero_points.bytes ? static_cast<float>(zero_points[row * zero_point_stride + block])
                             : usual_zero_point;
  }
};

void dequantize_row(const BlockedRows& rows, size_t row, float* into);

/// The right-hand side of a product, still in its few bits, reordered so that a vector holds several columns.
class BlockWeights {
 public:
  /// Each of the `count` rows becomes a column. They are unsigned, and are whole blocks of a multiple of 16.
  /// `byte_dot` picks the kernel for single rows.
  BlockWeights(const BlockedRows& columns, size_t count, simd::ByteDot byte_dot);

  size_t depth() const { return depth_; }
  size_t columns() const { return columns_; }

  /// The floats that `prepare_row` writes.
  size_t prepared_size() const;
  /// Does the work of `multiply_row` that is the same for all panels. Returns false for a row that is not
  /// finite: taking the zero point off a whole block would lose the sign of an infinity.
  bool prepare_row(const float* a, float* prepared) const;

  // Both write the panel of the result that starts at `first_column`. `bias` may be null.

  /// Works on the packed weights, which is faster for a few rows.
  void multiply_row(const float* prepared, const float* bias, size_t first_column, float* result) const;
  /// Dequantises a piece at a time, once for all rows.
  void multiply_rows(const float* a, size_t rows, const float* bias, size_t first_column,
                     float* result) const;

 private:
  /// A block of a panel is lines of 32 bits for each column: scales, any zero points, and then the fields.
  size_t header_lines() const { return has_zero_points_ ? 2 : 1; }
  size_t field_lines() const { return block_size_ * bits_ / 32; }
  size_t block_lines() const { return header_lines() + field_lines(); }
  uint32_t* block_at(size_t first_column, size_t block) const;

  /// Adds a block's products with a row, given those of its bare fields, and the sum of that part of the row.
  [[gnu::always_inline]] void add_block(const uint32_t* block, PanelRow dot, float sum,
                                        PanelRow& total) const {
    const auto scales = simd::load_as<PanelRow>(block);
    const simd::F32x4 usual = simd::splat(usual_zero_point_);
    const auto zeros =
        has_zero_points_ ? simd::load_as<PanelRow>(block + panel_columns) : PanelRow{usual, usual};
    total = {simd::multiply_add(dot.low - zeros.low * sum, scales.low, total.low),
             simd::multiply_add(dot.high - zeros.high * sum, scales.high, total.high)};
  }

  // A single row in floats.
  void prepare_factors(const float* a, float* prepared) const;
  template <size_t Bits>
  PanelRow multiply_factors(const float* prepared, size_t first_column) const;

  // A single row in integers, which is in block_digits.cpp.
  bool uses_digits() const { return simd::has_byte_dot && byte_dot_ != simd::ByteDot::none && bits_ > 2; }
  size_t stretch_lines() const;
  size_t digit_words() const;
  void prepare_digits(const float* a, float* prepared) const;
  template <bool InPairs>
  PanelRow multiply_digits(const float* prepared, size_t first_column) const;

  size_t depth_;
  size_t columns_;
  size_t bits_;
  size_t block_size_;
  size_t blocks_;
  bool has_zero_points_;
  float usual_zero_point_;
  simd::ByteDot byte_dot_;
  Buffer packed_;
};

}  // namespace firecrest
