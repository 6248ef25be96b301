#include "core/kernels/quantization.h"

#include <bit>

#include "core/kernels/copy_bytes.h"
#include "core/kernels/simd_bytes.h"

// Flipping the top bit of an int8 adds 128 to it, so one unsigned loop serves both dtypes. The loops are
// plain enough for the compiler to vectorise.

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

template <typename From, typename Into, typename Convert>
void convert_all(const ByteQuantization& form, const From* __restrict x, Into* __restrict y, size_t begin,
                 size_t end, const Convert& convert) {
  const int flip = form.is_signed ? 0x80 : 0;
  const auto [outer, length, inner] = form.split;
  const float* scales = form.scales;
  const uint8_t* zero_points = form.zero_points;
  const auto zero_point = [&](size_t at) {
    return static_cast<float>((zero_points ? zero_points[at] : 0) ^ flip);
  };
  const size_t run = inner == 1 ? length : inner;
  for (size_t i = begin; i < end;) {
    const size_t start = i / run * run;
    const size_t stop = std::min(start + run, end);
    if (inner == 1) {
      for (; i < stop; ++i) y[i] = convert(x[i], scales[i - start], zero_point(i - start), flip);
    } else {
      const float scale = scales[i / inner % length];
      const float zero = zero_point(i / inner % length);
      for (; i < stop; ++i) y[i] = convert(x[i], scale, zero, flip);
    }
  }
}

/// The usual case, in which the compiler's own way of narrowing to bytes would take most of the time.
void quantize_alike(const ByteQuantization& form, const float* x, std::span<uint8_t> y) {
  const ZeroPoints zero_point{form.is_signed, form.zero_points};
  const simd::ByteRounder round(zero_point.flip(), zero_point.at(0), -INFINITY, INFINITY);
  const float scale = form.scales[0];
  for (size_t i = 0; i < y.size(); i += 2 * lanes)
    simd::store_bytes(&y[i], y.size() - i,
                      round(simd::load(x + i) / scale, simd::load(x + i + lanes) / scale));
}

/// Eight bytes at a time.
class Dequantizer {
 public:
  explicit Dequantizer(const ByteScale& form)
      : scale_(form.scale),
        flip_(static_cast<int16_t>(form.zero_point.flip())),
        zero_(static_cast<int16_t>(form.zero_point.at(0))) {}

  std::pair<F32x4, F32x4> operator()(const uint8_t* from) const {
    const simd::I16x8 x = simd::load_centred_bytes(from, flip_, zero_);
    return {simd::to_floats(__builtin_convertvector(__builtin_shufflevector(x, x, 0, 1, 2, 3), simd::I32x4)) *
                scale_,
            simd::to_floats(__builtin_convertvector(__builtin_shufflevector(x, x, 4, 5, 6, 7), simd::I32x4)) *
                scale_};
  }

 private:
  float scale_;
  int16_t flip_;
  int16_t zero_;
};

}  // namespace

void quantize_bytes(const ByteQuantization& form, const float* x, uint8_t* y, size_t begin, size_t end) {
  if (form.split.length == 1) return quantize_alike(form, x + begin, {y + begin, end - begin});
  convert_all(form, x, y, begin, end, [](float value, float scale, float zero, int flip) {
    // Adding this rounds to an even integer, which is then in the lowest bits.
    constexpr float rounder = 0x1.8p23F;
    float quotient = value / scale;
    quotient = -zero < quotient ? quotient : -zero;
    quotient = 255 - zero < quotient ? 255 - zero : quotient;
    return static_cast<uint8_t>(std::bit_cast<int32_t>(quotient + rounder + zero) ^ flip);
  });
}

void dequantize_bytes(const ByteQuantization& form, const uint8_t* x, float* y, size_t begin, size_t end) {
  convert_all(form, x, y, begin, end, [](uint8_t value, float scale, float zero, int flip) {
    return (static_cast<float>(value ^ flip) - zero) * scale;
  });
}

void Extent::include(std::span<const float> numbers) {
  // Two of each, since a comparison takes longer to finish than to start.
  F32x4 lows[] = {simd::splat(low), simd::splat(low)};
  F32x4 highs[] = {simd::splat(high), simd::splat(high)};
  const auto take = [&](size_t which, F32x4 x) {
    lows[which] = simd::at_most(lows[which], x);
    highs[which] = simd::at_least(highs[which], x);
  };
  size_t i = 0;
  for (; i + 2 * lanes <= numbers.size(); i += 2 * lanes) {
    take(0, simd::load(&numbers[i]));
    take(1, simd::load(&numbers[i + lanes]));
  }
  for (; i < numbers.size(); ++i) take(0, simd::splat(numbers[i]));
  take(0, lows[1]);
  take(0, highs[1]);
  low = std::min(std::min(lows[0][0], lows[0][1]), std::min(lows[0][2], lows[0][3]));
  high = std::max(std::max(highs[0][0], highs[0][1]), std::max(highs[0][2], highs[0][3]));
}

// ONNX's formula would divide by zero for a tensor of zeros. ONNX Runtime gives that a scale of 1.
float Extent::scale() const { return high == low ? 1 : (high - low) / 255; }

uint8_t Extent::zero_point() const {
  const float steps = -low / scale();
  return static_cast<uint8_t>(steps > 0 ? std::nearbyint(std::min(steps, 255.0F)) : 0);
}

void add_bytes(const QuantizedSum& form, const uint8_t* a, const uint8_t* b, std::span<uint8_t> y) {
  const Dequantizer widen_a(form.a);
  const Dequantizer widen_b(form.b);
  const float scale = form.y.scale;
  const simd::ByteRounder round(form.y.zero_point.flip(), form.y.zero_point.at(0), -INFINITY, INFINITY);
  const auto in_steps = [scale, low = simd::splat(form.clamp.low), high = simd::splat(form.clamp.high)](
                            F32x4 sum) { return simd::at_most(simd::at_least(sum, low), high) / scale; };
  for (size_t i = 0; i < y.size(); i += 2 * lanes) {
    const auto [a_low, a_high] = widen_a(a + i);
    const auto [b_low, b_high] = widen_b(b + i);
    simd::store_bytes(&y[i], y.size() - i, round(in_steps(a_low + b_low), in_steps(a_high + b_high)));
  }
}

void look_up_bytes(const uint8_t* table, const uint8_t* x, std::span<uint8_t> y) {
  for (uint8_t& entry : y) entry = table[*x++];
}

void max_pool_byte_rows(const ImageWindow& window, bool is_signed, const uint8_t* x, uint8_t* y, size_t begin,
                        size_t end) {
  using simd::U8x16;
  const auto [rows, columns, channels] = window;
  const auto flip = static_cast<uint8_t>(ZeroPoints{is_signed}.flip());
  y += begin * static_cast<size_t>(columns.output) * channels;
  for (size_t line = begin; line < end; ++line) {
    const int64_t row = line % rows.output;
    const TapRange row_taps = rows.taps_on_input(row);
    for (int64_t column = 0; column < columns.output; ++column, y += channels) {
      const TapRange column_taps = columns.taps_on_input(column);
      for (size_t channel = 0; channel < channels; channel += sizeof(U8x16)) {
        U8x16 largest{};
        for (int64_t i = row_taps.begin; i < row_taps.end; ++i) {
          const size_t first = (line / rows.output * rows.input + rows.source(row, i)) * columns.input;
#pragma GCC unroll 1
          for (int64_t j = column_taps.begin; j < column_taps.end; ++j) {
            const U8x16 value =
                simd::load_as<U8x16>(x + (first + columns.source(column, j)) * channels + channel) ^ flip;
            largest = largest < value ? value : largest;
          }
        }
        largest ^= flip;
        copy_bytes(reinterpret_cast<const std::byte*>(&largest), std::min(sizeof largest, channels - channel),
                   reinterpret_cast<std::byte*>(y + channel));
      }
    }
  }
}

}  // namespace firecrest
