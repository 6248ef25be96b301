#include "core/kernels/integer_product.h"

#include <algorithm>

#include "core/kernels/copy_bytes.h"
#include "core/kernels/dot_filters.h"
#include "core/kernels/panel.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::I16x8;
using simd::lanes;
using Sums = PanelSums;

constexpr size_t panel_width = Filters::panel_width;
constexpr size_t pair_bytes = 2 * panel_width;
/// Their sums and operands fill the 16 vector registers of x86-64.
constexpr size_t pixels_at_once = 4;
/// The stores of so few pixels, which miss the cache, complete while the next are summed.
constexpr size_t strip_pixels = 16;

/// Two weights of each filter of a panel.
struct Pairs {
  explicit Pairs(const int8_t* packed)
      : low(simd::load_signed_bytes(packed)), high(simd::load_signed_bytes(packed + panel_width)) {}

  Pairs& operator-=(const Pairs& other) {
    low -= other.low;
    high -= other.high;
    return *this;
  }

  I16x8 low;
  I16x8 high;
};

template <size_t Pixels, bool HasZeroPoints>
[[gnu::noinline]] void sum_dense(const IntegerProduct& product, const int16_t* image, const size_t* corners,
                                 const int8_t* panel, Sums* into) {
  const Pairs zero_points(panel);
  const size_t run_length = 2 * product.filters.pairs_per_run();
  Sums sums[Pixels] = {};
  panel += pair_bytes;
  for (const size_t start : product.run_starts) {
    const int16_t* pixels[Pixels];
    for (size_t i = 0; i < Pixels; ++i) pixels[i] = image + corners[i] + start;
#pragma GCC unroll 1
    for (const int8_t* end = panel + run_length * panel_width; panel != end; panel += pair_bytes) {
      simd::pin(panel);
      Pairs weights(panel);
      if constexpr (HasZeroPoints) weights -= zero_points;
      for (size_t i = 0; i < Pixels; pixels[i++] += 2) {
        const auto pair = reinterpret_cast<I16x8>(simd::splat_quad(pixels[i]));
        simd::pin(sums[i].low += simd::dot_pairs(pair, weights.low));
        simd::pin(sums[i].high += simd::dot_pairs(pair, weights.high));
      }
    }
  }
  for (size_t i = 0; i < Pixels; ++i) into[i] = sums[i];
}

template <bool HasZeroPoints>
void sum_strip(const IntegerProduct& product, const int16_t* image, std::span<const size_t> corners,
               const int8_t* panel, Sums* sums) {
  const size_t count = corners.size();
  size_t i = 0;
  for (; i + pixels_at_once <= count; i += pixels_at_once)
    sum_dense<pixels_at_once, HasZeroPoints>(product, image, &corners[i], panel, sums + i);
#pragma GCC unroll 1
  for (; i < count; ++i) sum_dense<1, true>(product, image, &corners[i], panel, sums + i);
}

void sum_depthwise(const IntegerProduct& product, const int16_t* image, std::span<const size_t> corners,
                   const int8_t* panel, Sums* into) {
  const Pairs zero_points(panel);
  for (const size_t corner : corners) {
    Sums sums{};
    for (size_t tap = 0; tap < product.filters.taps; tap += 2) {
      Pairs weights(panel + (tap + 2) * panel_width);
      weights -= zero_points;
      const auto a = simd::load_as<I16x8>(image + corner + product.run_starts[tap]);
      const auto b = simd::load_as<I16x8>(image + corner + product.run_starts[tap + 1]);
      sums.low += simd::dot_pairs(__builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11), weights.low);
      sums.high += simd::dot_pairs(__builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15), weights.high);
    }
    *into++ = sums;
  }
}

void sum_widened(const IntegerProduct& product, const int16_t* image, std::span<const size_t> corners,
                 const int8_t* panel, Sums* into) {
  if (product.filters.is_depthwise) return sum_depthwise(product, image, corners, panel, into);
  if ((simd::load_as<uint64_t>(panel) | simd::load_as<uint64_t>(panel + panel_width)) != 0)
    return sum_strip<true>(product, image, corners, panel, into);
  sum_strip<false>(product, image, corners, panel, into);
}

/// Where each pixel's window starts in the padded images.
void find_corners(const ImageWindow& window, size_t first_pixel, std::span<size_t> corners) {
  const auto& [rows, columns, channels] = window;
  const size_t width = columns.output;
  const size_t height = rows.output;
#pragma GCC unroll 1
  for (size_t i = 0; i < corners.size(); ++i) {
    const size_t line = (first_pixel + i) / width;
    const size_t row = line / height * rows.padded_input() + line % height * rows.stride;
    corners[i] = (row * columns.padded_input() + (first_pixel + i) % width * columns.stride) * channels;
  }
}

/// `at` is the offset in the result of the first pixel's element for `filter`.
void finish_strip(const IntegerProduct& product, std::span<const Sums> strip, size_t filter, size_t width,
                  void* result, size_t at) {
  const SumsOutput& output = product.output;
  const SumsOutput::Kind kind = output.kind;
  const size_t stride = product.filters.groups * product.filters.count;
  const auto offsets = simd::load_as<Sums>(output.offsets + filter);
  const F32x4 scales[] = {simd::load(output.scales + filter), simd::load(output.scales + filter + lanes)};
  const F32x4 shifts[] = {simd::load(output.shifts + filter), simd::load(output.shifts + filter + lanes)};
  const simd::ByteRounder round(output.zero_point.flip(), output.zero_point.at(0), output.clamp.low,
                                output.clamp.high);
  const Clamp clamp = output.clamp;
  for (const Sums& bare : strip) {
    const Sums sums = {bare.low + offsets.low, bare.high + offsets.high};
    const F32x4 low = simd::to_floats(sums.low) * scales[0] + shifts[0];
    const F32x4 high = simd::to_floats(sums.high) * scales[1] + shifts[1];
    if (kind == SumsOutput::Kind::bytes) {
      simd::store_bytes(static_cast<uint8_t*>(result) + at, width, round(low, high));
    } else if (kind == SumsOutput::Kind::floats) {
      store_row(static_cast<float*>(result) + at, width, {clamp(low), clamp(high)});
    } else {
      copy_bytes(reinterpret_cast<const std::byte*>(&sums), width * sizeof(int32_t),
                 static_cast<std::byte*>(result) + at * sizeof(int32_t));
    }
    at += stride;
  }
}

/// `convert(line)` gives the function that loads a vector of that line's elements.
template <typename Element, typename Convert>
void pad_rows(const ImageWindow& window, const uint8_t* x, Element padding, Element* padded, size_t begin,
              size_t end, const Convert& convert) {
  const auto& [rows, columns, channels] = window;
  const size_t row_size = columns.input * channels;
  const size_t padded_size = columns.padded_input() * channels;
  const size_t padded_rows = rows.padded_input();
  constexpr size_t step = 16 / sizeof(Element);
  for (size_t line = begin; line < end; ++line) {
    Element* into = padded + line * padded_size;
    const int64_t row = static_cast<int64_t>(line % padded_rows) - rows.pad_before;
    if (row < 0 || row >= rows.input) {
      std::fill_n(into, padded_size, padding);
      continue;
    }
    if (padded_size > row_size) {
      into = std::fill_n(into, columns.pad_before * channels, padding);
      std::fill_n(into + row_size, columns.pad_after * channels, padding);
    }
    const uint8_t* from = x + (line / padded_rows * rows.input + row) * row_size;
    const auto load = convert(line);
#pragma GCC unroll 1
    for (size_t i = 0; i < row_size; i += step) {
      const auto values = load(from + i);
      if (i + step <= row_size) {
        std::memcpy(into + i, &values, sizeof values);
      } else {
        copy_bytes(reinterpret_cast<const std::byte*>(&values), (row_size - i) * sizeof(Element),
                   reinterpret_cast<std::byte*>(into + i));
      }
    }
  }
}

}  // namespace

void pack_panel(const Filters& filters, const uint8_t* weights, const ZeroPoints& zero_points,
                size_t first_filter, size_t panel, int8_t* packed) {
  // Packed weights are signed, so that symmetric ones need no zero point taken off.
  const int flip = zero_points.flip() ^ 0x80;
  const Filters shape = filters;
  const size_t run_length = shape.taps_per_run * shape.channels;
  const size_t first = panel % shape.panels_per_group() * panel_width;
#pragma GCC unroll 1
  for (size_t lane = 0; lane < panel_width; ++lane) {
    // Lanes past the last filter repeat it.
    const size_t filter =
        panel / shape.panels_per_group() * shape.count + std::min(first + lane, shape.count - 1);
    const auto zero = static_cast<int8_t>(zero_points.at(first_filter + filter) - 128);
    size_t written = 0;
    const auto write = [&](int weight) {
      packed[written / 2 * pair_bytes + 2 * lane + written % 2] = static_cast<int8_t>(weight);
      ++written;
    };
    write(zero);
    write(zero);
    for (size_t run = 0; run < shape.taps; run += shape.taps_per_run) {
      for (size_t tap = run; tap < run + shape.taps_per_run; ++tap) {
#pragma GCC unroll 1
        for (size_t channel = 0; channel < shape.channels; ++channel)
          write(weights[filter * shape.filter_stride + channel * shape.channel_stride + tap] ^ flip);
      }
      if (run_length % 2 != 0) write(zero);
    }
  }
}

void centre_rows(const ImageWindow& window, const uint8_t* x, const ZeroPoints& zero_points, int16_t* centred,
                 size_t begin, size_t end) {
  pad_rows<int16_t>(window, x, 0, centred, begin, end, [&](size_t line) {
    return [flip = static_cast<int16_t>(zero_points.flip()),
            zero = static_cast<int16_t>(zero_points.at(line))](const uint8_t* from) {
      return simd::load_centred_bytes(from, flip, zero);
    };
  });
}

void pad_byte_rows(const ImageWindow& window, const uint8_t* x, const ZeroPoints& zero_point, int flip,
                   uint8_t* padded, size_t begin, size_t end) {
  const simd::U8x16 flips = simd::U8x16{} + static_cast<uint8_t>(zero_point.flip() ^ flip);
  pad_rows<uint8_t>(window, x, zero_point.at(0) ^ flip, padded, begin, end, [&](size_t /*line*/) {
    return [=](const uint8_t* from) { return simd::load_as<simd::U8x16>(from) ^ flips; };
  });
}

void scale_list(std::span<float> into, std::span<const float> from, float factor, float divisor) {
  if (from.size() == 1) {
    std::ranges::fill(into, from[0] * factor / divisor);
  } else {
    std::ranges::transform(from, into.begin(), [=](float value) { return value * factor / divisor; });
  }
}

void multiply_tiles(const IntegerProduct& product, const void* image, const int8_t* packed, void* result,
                    size_t begin, size_t end) {
  const Filters& filters = product.filters;
  const size_t panels = filters.panels();
  const size_t stride = filters.groups * filters.count;
  size_t band_corners[IntegerProduct::band_pixels];
  for (size_t tile = begin; tile < end; ++tile) {
    const size_t pixel = tile / panels * IntegerProduct::band_pixels;
    const size_t pixels = std::min(IntegerProduct::band_pixels, product.pixels - pixel);
    if (tile == begin || tile % panels == 0) find_corners(product.window, pixel, {band_corners, pixels});
    const size_t panel = tile % panels;
    const size_t group = panel / filters.panels_per_group();
    const size_t first = panel % filters.panels_per_group() * panel_width;
    const size_t filter = group * filters.count + first;
    const size_t channel = filters.is_depthwise ? first : group * filters.channels;
    for (size_t done = 0; done < pixels; done += strip_pixels) {
      const std::span corners(band_corners + done, std::min(strip_pixels, pixels - done));
      Sums sums[strip_pixels];
      if (simd::has_byte_dot && product.dot_filters) {
        product.dot_filters->sum(static_cast<const uint8_t*>(image) + channel, corners, product.run_starts,
                                 panel, sums);
      } else {
        sum_widened(product, static_cast<const int16_t*>(image) + channel, corners,
                    packed + panel * filters.panel_bytes(), sums);
      }
      finish_strip(product, {sums, corners.size()}, filter, std::min(panel_width, filters.count - first),
                   result, (pixel + done) * stride + filter);
    }
  }
}

}  // namespace firecrest
