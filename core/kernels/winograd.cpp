#include "core/kernels/winograd.h"

#include <algorithm>

#include "core/base/tensor.h"
#include "core/kernels/simd_math.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;
using simd::multiply_add;
using simd::stored;

constexpr size_t tile_size = 4;
constexpr size_t points = tile_size + 2;
/// With more, a band outgrows the cache. With fewer, transforming the weights for each band shows.
constexpr size_t max_band_tiles = 54;

// Along each axis, the polynomials are evaluated at 0, p, -p, q, -q and infinity. These round less than the
// customary 1 and 2.
constexpr double p = 2.0 / 3;
constexpr double q = 1 / p;
/// Lagrange's denominators, which are applied to the sums. That of 0 is 1, since p * q is.
constexpr double p_weight = 1 / (2 * p * p * (p * p - q * q));
constexpr double q_weight = 1 / (2 * q * q * (q * q - p * p));

template <double Value>
[[gnu::always_inline]] inline F32x4 plus_times(F32x4 sum, F32x4 x) {
  return multiply_add(x, stored<static_cast<float>(Value)>, sum);
}

template <double Point>
[[gnu::always_inline]] inline void store_pair(F32x4 even, F32x4 odd, float* into, size_t stride) {
  simd::store(into, plus_times<Point>(even, odd));
  simd::store(into + stride, plus_times<-Point>(even, odd));
}

/// From six pixels in a line to the six points, which lie `stride` apart.
[[gnu::always_inline]] inline void transform_pixels(const F32x4 (&d)[points], float* into, size_t stride) {
  constexpr double both = p * p + q * q;
  simd::store(into, plus_times<-both>(d[0] + d[4], d[2]));
  store_pair<p>(plus_times<-q * q>(d[4], d[2]), plus_times<-q * q>(d[3], d[1]), into + stride, stride);
  store_pair<q>(plus_times<-p * p>(d[4], d[2]), plus_times<-p * p>(d[3], d[1]), into + 3 * stride, stride);
  simd::store(into + 5 * stride, plus_times<-both>(d[1] + d[5], d[3]));
}

/// From the sums at six points to four results in a line.
[[gnu::always_inline]] inline void transform_sums(const float* from, size_t stride, float* into,
                                                  size_t into_stride) {
  F32x4 m[points];
  for (size_t i = 0; i < points; ++i) m[i] = simd::load(from + i * stride);
  const F32x4 p_even = (m[1] + m[2]) * stored<static_cast<float>(p_weight)>;
  const F32x4 p_odd = (m[1] - m[2]) * stored<static_cast<float>(p_weight * p)>;
  const F32x4 q_even = m[3] + m[4];
  const F32x4 q_odd = m[3] - m[4];
  simd::store(into, plus_times<q_weight>(m[0] + p_even, q_even));
  simd::store(into + into_stride, plus_times<q_weight * q>(p_odd, q_odd));
  simd::store(into + 2 * into_stride,
              plus_times<q_weight * q * q>(p_even * stored<static_cast<float>(p * p)>, q_even));
  simd::store(into + 3 * into_stride,
              plus_times<q_weight * q * q * q>(plus_times<p * p>(m[5], p_odd), q_odd));
}

/// One panel's weights at the six points of one row.
void transform_weights(const float* panel, size_t tap_stride, size_t count, size_t row, float* into,
                       size_t stride) {
  static constexpr float powers[points][3] = {{1, 0, 0},     {1, p, p * p},  {1, -p, p * p},
                                              {1, q, q * q}, {1, -q, q * q}, {0, 0, 1}};
  const F32x4 top = simd::splat(powers[row][0]);
  const F32x4 middle = simd::splat(powers[row][1]);
  const F32x4 bottom = simd::splat(powers[row][2]);
  const F32x4 ps = stored<static_cast<float>(p)>;
  const F32x4 qs = stored<static_cast<float>(q)>;
  const F32x4 p_squares = stored<static_cast<float>(p * p)>;
  const F32x4 q_squares = stored<static_cast<float>(q * q)>;
#pragma GCC unroll 1
  for (const float* end = panel + count; panel != end; panel += lanes, into += lanes) {
    F32x4 g[3];
    for (size_t j = 0; j < 3; ++j) {
      const float* tap = panel + j * tap_stride;
      g[j] = multiply_add(simd::load(tap + 6 * tap_stride), bottom,
                          multiply_add(simd::load(tap + 3 * tap_stride), middle, simd::load(tap) * top));
      simd::pin(g[j]);
    }
    const F32x4 p_even = multiply_add(g[2], p_squares, g[0]);
    const F32x4 q_even = multiply_add(g[2], q_squares, g[0]);
    const F32x4 p_odd = g[1] * ps;
    const F32x4 q_odd = g[1] * qs;
    const F32x4 values[points] = {g[0], p_even + p_odd, p_even - p_odd, q_even + q_odd, q_even - q_odd, g[2]};
    for (size_t j = 0; j < points; ++j) simd::store(into + j * stride, values[j]);
  }
}

bool suits(const WindowAxis& axis) { return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1; }

size_t tile_count(const ImageWindow& window, size_t batch) {
  return batch * pieces(window.rows.output, tile_size) * pieces(window.columns.output, tile_size);
}

/// Whole cache lines, and an odd number of them, so that streams which lie this far apart use different sets.
size_t spread(size_t floats) {
  constexpr size_t line = 16;
  return (pieces(floats, line) | 1) * line;
}

}  // namespace

bool Winograd::pays(const FilterShape& filters, const ImageWindow& window, size_t batch) {
  if (filters.groups != 1 || filters.channels == 0 || !suits(window.rows) || !suits(window.columns))
    return false;
  // In multiply-adds. The factors of the transforms are measured.
  const double channels = filters.channels;
  const double columns = round_up(filters.count, panel_columns);
  const size_t tiles = tile_count(window, batch);
  const double products =
      points * points * (tiles + 4.0 * pieces(tiles, max_band_tiles)) * channels * columns;
  const double transforms = tiles * (400 * (channels + lanes) + 450 * columns);
  const double direct = 9.0 * batch * window.rows.output * window.columns.output * channels * columns;
  return products + transforms < 0.8 * direct;
}

Winograd::Winograd(const PackedFilters& filters, const ImageWindow& window, size_t batch)
    : filters_(filters),
      window_(window),
      tiles_(tile_count(window, batch)),
      band_tiles_(even_piece(tiles_, max_band_tiles)),
      // Two panels write whole cache lines, but deep ones would push each other out.
      block_columns_((window.channels < 256 ? 2 : 1) * panel_columns) {}

size_t Winograd::image_stride() const { return spread(band_tiles_ * tile_stride()); }
size_t Winograd::weights_stride() const { return spread(window_.channels * block_columns_); }
size_t Winograd::sums_stride() const { return spread(band_tiles_ * block_columns_); }

size_t Winograd::band_bytes() const {
  // The first check keeps the stride from wrapping.
  byte_size(DType::float32, Ints{points * points * max_band_tiles, static_cast<int64_t>(tile_stride())});
  return points * points * image_stride() * sizeof(float);
}

size_t Winograd::scratch_bytes() const {
  return points * (weights_stride() + points * sums_stride()) * sizeof(float);
}

Winograd::Corner Winograd::corner_of(size_t tile) const {
  const size_t across = pieces(window_.columns.output, tile_size);
  const size_t down = pieces(window_.rows.output, tile_size);
  return {tile / across / down, tile / across % down * tile_size, tile % across * tile_size};
}

void Winograd::transform_tile(const float* x, size_t tile, float* band) const {
  const auto& [rows, columns, channels] = window_;
  const Corner corner = corner_of(tile);
  const TapRange inside_rows =
      WindowAxis{rows.input, 1, points, 1, 1, rows.pad_before}.taps_on_input(corner.row);
  const TapRange inside_columns =
      WindowAxis{columns.input, 1, points, 1, 1, columns.pad_before}.taps_on_input(corner.column);
  const size_t line = columns.input * channels;
  // It may lie outside the image, but only pixels inside are read.
  const size_t origin = (corner.image * rows.input + rows.source(corner.row, 0)) * line +
                        columns.source(corner.column, 0) * channels;
  const size_t top = inside_rows.begin;
  const size_t height = inside_rows.size();
  const size_t left = inside_columns.begin;
  const size_t right = inside_columns.end;
  const size_t stride = image_stride();
  float* into = band + tile % band_tiles_ * tile_stride();

  constexpr size_t row_size = points * lanes;
  float half[points * row_size] = {};
  for (size_t channel = 0; channel < channels; channel += lanes) {
    F32x4 d[points];
#pragma GCC unroll 1
    for (size_t j = left; j < right; ++j) {
      const size_t first = origin + j * channels + channel;
      for (size_t i = 0; i < points; ++i)
        d[i] = i - top < height ? simd::load(x + (first + i * line)) : F32x4{};
      transform_pixels(d, half + j * lanes, row_size);
    }
#pragma GCC unroll 1
    for (size_t i = 0; i < points; ++i) {
      for (size_t j = 0; j < points; ++j) d[j] = simd::load(half + i * row_size + j * lanes);
      transform_pixels(d, into + i * points * stride + channel, stride);
    }
  }
}

F32x4 Winograd::write_tile(const float* sums, size_t tile, size_t width, const ProductOutput& output) const {
  const size_t stride = sums_stride();
  float half[tile_size][points][panel_columns];
  float results[tile_size][tile_size][panel_columns];
#pragma GCC unroll 1
  for (size_t lane = 0; lane < panel_columns; lane += lanes) {
#pragma GCC unroll 1
    for (size_t j = 0; j < points; ++j)
      transform_sums(sums + j * stride + lane, points * stride, &half[0][j][lane], points * panel_columns);
#pragma GCC unroll 1
    for (size_t i = 0; i < tile_size; ++i)
      transform_sums(&half[i][0][lane], panel_columns, &results[i][0][lane], panel_columns);
  }

  const Corner corner = corner_of(tile);
  const size_t image_height = window_.rows.output;
  const size_t image_width = window_.columns.output;
  const ProductOutput into =
      output.at((corner.image * image_height + corner.row) * image_width + corner.column, 0);
  const PanelRow bias = output.bias ? load_row(output.bias) : PanelRow{};
  const size_t across = std::min(tile_size, image_width - corner.column);
  F32x4 faults{};
#pragma GCC unroll 1
  for (size_t i = 0; i < std::min(tile_size, image_height - corner.row); ++i) {
#pragma GCC unroll 1
    for (size_t j = 0; j < across; ++j) {
      const PanelRow result = load_row(results[i][j]);
      faults = multiply_add(result.low + result.high, F32x4{}, faults);
      into.write((i * image_width + j) * into.stride, width,
                 {result.low + bias.low, result.high + bias.high});
    }
  }
  return faults;
}

bool Winograd::multiply(const float* band, size_t first_tile, size_t first_filter,
                        const ProductOutput& output, std::byte* scratch) const {
  const Panels plain = filters_.panels(0, first_filter, block_columns_);
  const size_t panel_count = pieces(plain.columns, panel_columns);
  const size_t panel_size = window_.channels * panel_columns;
  const size_t tiles = std::min(band_tiles_, tiles_ - first_tile);
  auto* weights = reinterpret_cast<float*>(scratch);
  float* sums = weights + points * weights_stride();
  for (size_t i = 0; i < points; ++i) {
    for (size_t panel = 0; panel < panel_count; ++panel) {
      transform_weights(plain.data + panel * plain.stride, plain.run_stride, panel_size, i,
                        weights + panel * panel_size, weights_stride());
    }
    for (size_t j = 0; j < points; ++j) {
      const Panels panels{weights + j * weights_stride(), panel_count * panel_columns, window_.channels, 1,
                          panel_size};
      const size_t point = i * points + j;
      multiply_rows(band + point * image_stride(), tile_stride(), tiles, panels,
                    {sums + point * sums_stride(), block_columns_});
    }
  }
  F32x4 faults{};
  for (size_t tile = 0; tile < tiles; ++tile) {
    for (size_t column = 0; column < plain.columns; column += panel_columns) {
      faults +=
          write_tile(sums + tile * block_columns_ + column, first_tile + tile,
                     std::min(panel_columns, plain.columns - column), output.at(0, first_filter + column));
    }
  }
  return simd::sum_of_lanes(faults) == 0;
}

}  // namespace firecrest
