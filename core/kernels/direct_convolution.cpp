#include "core/kernels/direct_convolution.h"

#include <algorithm>

#include "core/base/tensor.h"
#include "core/kernels/copy_floats.h"

namespace firecrest {
namespace {

bool reads_own_position(const WindowAxis& axis) {
  return axis.kernel == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.output == axis.input;
}

bool lies_within(int64_t position, int64_t size) { return position >= 0 && position < size; }

/// The results whose whole window lies within the image.
TapRange inner_results(const WindowAxis& axis) {
  const int64_t room = axis.input + axis.pad_before - (axis.kernel - 1) * axis.dilation;
  return {(axis.pad_before + axis.stride - 1) / axis.stride, room > 0 ? (room - 1) / axis.stride + 1 : 0};
}

}  // namespace

DirectConvolution::DirectConvolution(const PackedFilters& filters, const ImageWindow& window)
    : filters_(filters),
      window_(window),
      is_pointwise_(window.channels == 0 ||
                    (reads_own_position(window.rows) && reads_own_position(window.columns))) {
  const FilterShape& shape = filters.shape();
  const bool joins_taps =
      shape.groups == 1 && window.columns.dilation == 1 && shape.channels < PackedFilters::few_channels;
  taps_per_run_ = joins_taps ? window.columns.kernel : 1;
}

size_t DirectConvolution::scratch_bytes() const {
  if (is_pointwise_) return 0;
  const size_t spare_runs = taps_per_run_ > 1 ? runs() * max_tile_rows : 0;
  return runs() * (max_tile_rows * sizeof(float*) + sizeof(size_t)) +
         byte_size(DType::float32,
                   Ints{static_cast<int64_t>(1 + spare_runs), static_cast<int64_t>(run_length())});
}

void DirectConvolution::find_offsets(size_t* offsets) const {
  const auto& [rows, columns, channels] = window_;
  for (int64_t i = 0; i < rows.kernel; ++i) {
#pragma GCC unroll 1
    for (int64_t j = 0; j < columns.kernel; j += static_cast<int64_t>(taps_per_run_))
      *offsets++ = (i * rows.dilation * columns.input + j * columns.dilation) * channels;
  }
}

void DirectConvolution::locate(Position at, const float* zeros, float* spare, const float** starts) const {
  const auto& [rows, columns, channels] = window_;
  const int64_t left = columns.source(at.column, 0);
  const int64_t width = columns.input;
  const int64_t step = taps_per_run_;
  for (int64_t i = 0; i < rows.kernel; ++i) {
    const int64_t row = rows.source(at.row, i);
    const bool is_inside = lies_within(row, rows.input);
    const float* line = at.image + (is_inside ? static_cast<size_t>(row * width) * channels : 0);
#pragma GCC unroll 1
    for (int64_t j = 0; j < columns.kernel; j += step, starts += max_tile_rows) {
      const int64_t column = left + j * columns.dilation;
      const int64_t begin = std::max<int64_t>(column, 0);
      const int64_t end = std::min(column + step, width);
      if (!is_inside || begin >= end) {
        *starts = zeros;
      } else if (end - begin == step) {
        *starts = line + static_cast<size_t>(column) * channels;
      } else {
        zero_floats(run_length(), spare);
        copy_floats(line + begin * channels, (end - begin) * channels, spare + (begin - column) * channels);
        *starts = spare;
        spare += run_length();
      }
    }
  }
}

void DirectConvolution::run(const float* x, size_t first_pixel, size_t pixels, size_t group,
                            size_t first_filter, size_t columns, const ProductOutput& output,
                            std::byte* scratch) const {
  const FilterShape& shape = filters_.shape();
  Panels panels = filters_.panels(group, first_filter, columns);
  const ProductOutput into = output.at(first_pixel, group * shape.count + first_filter);
  x += group * shape.channels;
  if (is_pointwise_)
    return multiply_rows(x + first_pixel * window_.channels, window_.channels, pixels, panels, into);

  panels.runs = runs();
  panels.run_length = run_length();
  panels.run_stride *= taps_per_run_;
  auto* starts = reinterpret_cast<const float**>(scratch);
  auto* offsets = reinterpret_cast<size_t*>(starts + panels.runs * max_tile_rows);
  auto* zeros = reinterpret_cast<float*>(offsets + panels.runs);
  find_offsets(offsets);
  zero_floats(panels.run_length, zeros);
  const size_t spare_size = taps_per_run_ > 1 ? panels.runs * panels.run_length : 0;
  const size_t width = window_.columns.output;
  const size_t height = window_.rows.output;
  const size_t image_size = window_.rows.input * window_.columns.input * window_.channels;
  Position at{x + first_pixel / width / height * image_size,
              static_cast<int64_t>(first_pixel / width % height), static_cast<int64_t>(first_pixel % width)};
  const TapRange inner_rows = inner_results(window_.rows);
  const TapRange inner_columns = inner_results(window_.columns);
  const size_t pixel_step = window_.columns.stride * window_.channels;
  const auto is_inner = [&](int64_t count) {
    return at.row >= inner_rows.begin && at.row < inner_rows.end && at.column >= inner_columns.begin &&
           at.column + count <= inner_columns.end;
  };
  for (size_t done = 0, count = 0, tile = 0; done < pixels; done += count, ++tile) {
    count = next_tile_rows(pixels - done);
    for (size_t i = 0; i < count;) {
      // Most tiles lie within one row, and are found at once.
      const size_t found = is_inner(count - i) ? count - i : 1;
      if (is_inner(found)) {
        const float* corner = at.image + (window_.rows.source(at.row, 0) * window_.columns.input +
                                          window_.columns.source(at.column, 0)) *
                                             window_.channels;
        for (size_t run = 0; run < panels.runs; ++run) {
          const float* start = corner + offsets[run];
#pragma GCC unroll 1
          for (size_t j = i; j < i + found; ++j, start += pixel_step) starts[run * max_tile_rows + j] = start;
        }
      } else {
        locate(at, zeros, zeros + panels.run_length + i * spare_size, starts + i);
      }
      i += found;
      at.column += found;
      if (at.column == window_.columns.output) at = {at.image, at.row + 1, 0};
      if (at.row == window_.rows.output) at = {at.image + image_size, 0, 0};
    }
    multiply_tile(starts, count, panels, into.at(done, 0), tile);
  }
}

}  // namespace firecrest
