#include "core/kernels/depthwise.h"

#include <algorithm>

#include "core/base/tensor.h"
#include "core/kernels/copy_floats.h"

namespace firecrest {
namespace {

/// Their sums keep the multipliers busy.
constexpr size_t pixels_at_once = 4;

/// They share a plane, whose padding is written once.
constexpr size_t piece_channels = 8 * panel_columns;

int64_t extent(const WindowAxis& axis, int64_t results) {
  return (results - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
}

/// Pixels past the row's end are computed from what follows in the plane, and are never stored.
template <size_t KnownStride>
void convolve_row(const float* corner, size_t stride, size_t count, std::span<const size_t> tap_offsets,
                  const Panels& weights, const ProductOutput output) {
  const size_t step = (KnownStride ? KnownStride : stride) * panel_columns;
  const size_t width = weights.columns;
  const PanelRow bias = output.bias ? load_row(output.bias) : PanelRow{};
  for (size_t first = 0; first < count; first += pixels_at_once, corner += pixels_at_once * step) {
    PanelRow sums[pixels_at_once] = {bias, bias, bias, bias};
    const float* weight = weights.data;
#pragma GCC unroll 1
    for (const size_t offset : tap_offsets) {
      const PanelRow factors = load_row(weight);
      weight += panel_columns;
      for (size_t i = 0; i < pixels_at_once; ++i) {
        const float* pixel = corner + offset + i * step;
        sums[i].low = simd::multiply_add(simd::load(pixel), factors.low, sums[i].low);
        simd::pin(sums[i].low);
        sums[i].high = simd::multiply_add(simd::load(pixel + simd::lanes), factors.high, sums[i].high);
        simd::pin(sums[i].high);
      }
    }
    if (width == panel_columns && first + pixels_at_once <= count) {
#pragma GCC unroll 4
      for (size_t i = 0; i < pixels_at_once; ++i)
        output.write((first + i) * output.stride, panel_columns, sums[i]);
      continue;
    }
    const PanelRow rest[pixels_at_once] = {sums[0], sums[1], sums[2], sums[3]};
    const size_t pixels = std::min(pixels_at_once, count - first);
#pragma GCC unroll 1
    for (size_t i = 0; i < pixels; ++i) output.write((first + i) * output.stride, width, rest[i]);
  }
}

}  // namespace

DepthwiseConvolution::DepthwiseConvolution(const PackedFilters& weights, const ImageWindow& window,
                                           size_t batch)
    : weights_(weights), window_(window), batch_(batch) {
  const auto& [rows, columns, channels] = window;
  const int64_t width = extent(columns, columns.output);
  // The plane should stay in the first-level cache, and the band in the second from one plane to the next.
  // But a band that is low for its kernel copies most rows several times.
  constexpr int64_t plane_pixels = 768;
  const int64_t fitting = (plane_pixels / width - extent(rows, 1)) / rows.stride + 1;
  band_rows_ = even_piece(rows.output,
                          std::min(std::max(fitting, 2 * extent(rows, 1) / rows.stride + 1), rows.output));
  scratch_bytes_ = byte_size(DType::float32, Ints{plane_rows(band_rows_), width, panel_columns});
  scratch_bytes_ = byte_size(DType::uint8, Ints{static_cast<int64_t>(scratch_bytes_) +
                                                std::min<int64_t>(columns.stride, INT32_MAX) *
                                                    int64_t{pixels_at_once * sizeof(PanelRow)}});
  plane_width_ = width;
  tap_offsets_.resize(rows.kernel * columns.kernel);
  for (size_t tap = 0; tap < tap_offsets_.size(); ++tap) {
    const int64_t row = static_cast<int64_t>(tap) / columns.kernel * rows.dilation;
    tap_offsets_[tap] =
        (row * width + static_cast<int64_t>(tap) % columns.kernel * columns.dilation) * panel_columns;
  }
}

int64_t DepthwiseConvolution::plane_rows(int64_t result_rows) const {
  return extent(window_.rows, result_rows);
}

size_t DepthwiseConvolution::piece_count() const {
  return batch_ * bands_per_image() * pieces(window_.channels, piece_channels);
}

size_t DepthwiseConvolution::piece_cost() const {
  return band_rows_ * (window_.row_cost() / pieces(window_.channels, piece_channels) / simd::lanes);
}

void DepthwiseConvolution::fill_plane(const float* image, int64_t first_row, size_t rows,
                                      float* plane) const {
  const WindowAxis& columns = window_.columns;
  const size_t channels = window_.channels;
  const size_t before = std::min<int64_t>(columns.pad_before, plane_width_);
  const size_t inside = std::min<size_t>(columns.input, plane_width_ - before);
  const int64_t end_row = std::min(first_row + static_cast<int64_t>(rows), window_.rows.input);
  for (int64_t row = std::max<int64_t>(first_row, 0); row < end_row; ++row) {
    const float* from = image + row * columns.input * channels;
    float* into = plane + ((row - first_row) * plane_width_ + before) * panel_columns;
#pragma GCC unroll 1
    for (const float* end = into + inside * panel_columns; into != end;
         into += panel_columns, from += channels)
      store_row(into, panel_columns, load_row(from));
  }
}

void DepthwiseConvolution::run(const float* x, size_t piece, const ProductOutput& output,
                               std::byte* scratch) const {
  const auto& [rows, columns, channels] = window_;
  const size_t band = piece / pieces(channels, piece_channels);
  const size_t first_channel = piece % pieces(channels, piece_channels) * piece_channels;
  const size_t image = band / bands_per_image();
  const size_t first_row = band % bands_per_image() * band_rows_;
  const size_t count = std::min<size_t>(band_rows_, rows.output - first_row);
  const size_t width = columns.output;
  const size_t row_step = rows.stride * plane_width_ * panel_columns;
  const auto convolve = columns.stride == 1 ? convolve_row<1> : convolve_row<0>;
  auto* plane = reinterpret_cast<float*>(scratch);
  zero_floats(scratch_bytes_ / sizeof(float), plane);
  for (size_t channel = first_channel; channel < std::min(first_channel + piece_channels, channels);
       channel += panel_columns) {
    fill_plane(x + image * rows.input * columns.input * channels + channel, rows.source(first_row, 0),
               plane_rows(count), plane);
    const Panels weights = weights_.panels(0, channel, panel_columns);
    const ProductOutput into = output.at((image * rows.output + first_row) * width, channel);
    for (size_t row = 0; row < count; ++row)
      convolve(plane + row * row_step, columns.stride, width, tap_offsets_, weights, into.at(row * width, 0));
  }
}

}  // namespace firecrest
