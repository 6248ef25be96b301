#pragma once

#include <cstddef>
#include <cstdint>

#include "core/kernels/axis_split.h"
#include "core/kernels/epilogue.h"
#include "core/kernels/image_window.h"

// Between float32 and int8 or uint8. The kernels convert the elements from `begin` up to `end`.

namespace firecrest {

/// The zero points of an int8 or uint8 tensor, which repeat where there are fewer than are asked for.
struct ZeroPoints {
  bool is_signed = false;
  /// Null for zeros.
  const uint8_t* bytes = nullptr;
  size_t count = 1;

  /// Flipping these bits makes a byte unsigned, and keeps its distance from the zero point.
  int flip() const { return is_signed ? 0x80 : 0; }
  /// Flipped.
  int at(size_t index) const { return (bytes ? bytes[index % count] : 0) ^ flip(); }
};

/// A scale and a zero point for each position along the middle axis.
struct ByteQuantization {
  AxisSplit split;
  bool is_signed = false;
  const float* scales = nullptr;
  /// Null for zeros.
  const uint8_t* zero_points = nullptr;
};

/// NaN becomes the lowest value.
void quantize_bytes(const ByteQuantization& form, const float* x, uint8_t* y, size_t begin, size_t end);

void dequantize_bytes(const ByteQuantization& form, const uint8_t* x, float* y, size_t begin, size_t end);

/// The smallest interval round zero that holds some numbers.
struct Extent {
  float low = 0;
  float high = 0;

  /// NaN is ignored.
  void include(std::span<const float> numbers);
  /// What DynamicQuantizeLinear chooses for it.
  float scale() const;
  uint8_t zero_point() const;
};

/// For a whole tensor.
struct ByteScale {
  float scale = 1;
  ZeroPoints zero_point;
};

/// Quantises the clamped sum of two dequantised tensors. It reads up to seven bytes past their ends.
struct QuantizedSum {
  ByteScale a;
  ByteScale b;
  ByteScale y;
  Clamp clamp;
};
void add_bytes(const QuantizedSum& form, const uint8_t* a, const uint8_t* b, std::span<uint8_t> y);

/// `table` has an entry for each byte.
void look_up_bytes(const uint8_t* table, const uint8_t* x, std::span<uint8_t> y);

/// As `max_pool_rows`, reading up to 15 bytes past the end. Padding alone gives the lowest value.
void max_pool_byte_rows(const ImageWindow& window, bool is_signed, const uint8_t* x, uint8_t* y, size_t begin,
                        size_t end);

}  // namespace firecrest
