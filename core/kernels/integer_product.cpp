#include "core/kernels/integer_product.h"

#include <algorithm>

#include "core/kernels/copy_bytes.h"
#include "core/kernels/dot_filters.h"
#include "core/kernels/panel.h"

namespace firecrest {
namespace {

using simd::I16x8;
using Sums = PanelSums;

constexpr size_t panel_width = Filters::panel_width;
constexpr size_t pair_bytes = 2 * panel_width;
/// Their sums and operands fill the 16 vector registers of x86-64.
constexpr size_t pixels_at_once = 4;
/// A strip of pixels goes through a block of panels, and so writes whole cache lines.
constexpr size_t strip_pixels = 32;
constexpr size_t block_panels = 8;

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

/// Writes whole panels, `stride` bytes apart.
[[gnu::noinline]] void finish_strip(const SumsOutput& output, std::span<const Sums> strip, size_t filter,
                                    std::byte* into, size_t stride) {
  const auto offsets = simd::load_as<Sums>(output.offsets + filter);
  const PanelRow scales = load_row(output.scales + filter);
  const PanelRow shifts = load_row(output.shifts + filter);
  const auto scaled = [&](const Sums& sums) {
    return PanelRow{simd::to_floats(sums.low) * scales.low + shifts.low,
                    simd::to_floats(sums.high) * scales.high + shifts.high};
  };
  const auto write_each = [&](const auto& finished) {
#pragma GCC unroll 1
    for (const Sums& bare : strip) {
      const auto values = finished(Sums{bare.low + offsets.low, bare.high + offsets.high});
      std::memcpy(into, &values, sizeof values);
      into += stride;
    }
  };
  if (output.kind == SumsOutput::Kind::sums) return write_each([](const Sums& sums) { return sums; });
  if (output.kind == SumsOutput::Kind::floats) {
    return write_each([&, clamp = output.clamp](const Sums& sums) {
      const auto [low, high] = scaled(sums);
      return PanelRow{clamp(low), clamp(high)};
    });
  }
  const simd::ByteRounder round(output.zero_point.flip(), output.zero_point.at(0), output.clamp.low,
                                output.clamp.high);
  write_each([&](const Sums& sums) {
    const auto [low, high] = scaled(sums);
    return round(low, high);
  });
}

void multiply_strip(const IntegerProduct& product, const void* image, const int8_t* packed,
                    std::span<const size_t> corners, size_t pixel, size_t panel, void* result) {
  const Filters& filters = product.filters;
  const size_t group = panel / filters.panels_per_group();
  const size_t first = panel % filters.panels_per_group() * panel_width;
  const size_t channel = filters.is_depthwise ? first : group * filters.channels;
  Sums sums[strip_pixels];
  if (simd::has_byte_dot && product.dot_filters) {
    product.dot_filters->sum(static_cast<const uint8_t*>(image) + channel, corners, product.run_starts, panel,
                             sums);
  } else {
    sum_widened(product, static_cast<const int16_t*>(image) + channel, corners,
                packed + panel * filters.panel_bytes(), sums);
  }
  const size_t filter = group * filters.count + first;
  const size_t element_bytes = product.output.kind == SumsOutput::Kind::bytes ? 1 : sizeof(float);
  const size_t stride = filters.groups * filters.count * element_bytes;
  std::byte* into = static_cast<std::byte*>(result) + pixel * stride + filter * element_bytes;
  const std::span strip(sums, corners.size());
  if (first + panel_width <= filters.count) return finish_strip(product.output, strip, filter, into, stride);
  finish_strip(product.output, strip, filter, reinterpret_cast<std::byte*>(sums), sizeof(Sums));
#pragma GCC unroll 1
  for (const Sums& finished : strip) {
    copy_bytes(reinterpret_cast<const std::byte*>(&finished), (filters.count - first) * element_bytes, into);
    into += stride;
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
  const size_t panels = product.filters.panels();
  size_t corners[IntegerProduct::band_pixels];
  for (size_t tile = begin, count = 0; tile < end; tile += count) {
    const size_t pixel = tile / panels * IntegerProduct::band_pixels;
    const size_t pixels = std::min(IntegerProduct::band_pixels, product.pixels - pixel);
    const size_t first = tile % panels;
    if (tile == begin || first == 0) find_corners(product.window, pixel, {corners, pixels});
    count = std::min({block_panels, panels - first, end - tile});
    for (size_t done = 0; done < pixels; done += strip_pixels) {
#pragma GCC unroll 1
      for (size_t panel = first; panel < first + count; ++panel)
        multiply_strip(product, image, packed, {corners + done, std::min(strip_pixels, pixels - done)},
                       pixel + done, panel, result);
    }
  }
}

}  // namespace firecrest
