#include "core/kernels/packed_filters.h"

#include <algorithm>

#include "core/base/tensor.h"

namespace firecrest {
namespace {

/// Reading ahead costs instructions, which filters of up to this size would not repay.
constexpr size_t cached_bytes = 256 << 10;

}  // namespace

PackedFilters::PackedFilters(const float* weights, FilterShape shape, MatrixLayout layout) : shape_(shape) {
  const int64_t sizes[] = {static_cast<int64_t>(shape.groups * pieces(shape.count, panel_columns)),
                           static_cast<int64_t>(shape.taps), static_cast<int64_t>(tap_stride())};
  packed_ = Buffer(byte_size(DType::float32, sizes));
  for (size_t group = 0; group < shape.groups; ++group) {
    for (size_t first = 0; first < shape.count; first += panel_columns) {
      const float* from = weights + layout.offset(0, group * shape.count + first);
      for (size_t tap = 0; tap < shape.taps; ++tap) {
        fill_panel(from + tap, layout, shape.channels, std::min(panel_columns, shape.count - first),
                   panel_at(group, first) + tap * tap_stride());
      }
    }
  }
}

Panels PackedFilters::panels(size_t group, size_t first, size_t columns) const {
  columns = std::min(columns, shape_.count - first);
  const size_t rest = shape_.count - first - columns;
  const bool reads_ahead = packed_.size() > cached_bytes && columns % panel_columns == 0;
  return {.data = panel_at(group, first),
          .columns = columns,
          .run_length = shape_.channels,
          .runs = shape_.taps,
          .stride = shape_.taps * tap_stride(),
          .run_stride = tap_stride(),
          .upcoming = panel_at(group, first + columns),
          .upcoming_size =
              reads_ahead ? std::min(columns, rest) / panel_columns * panel_bytes() / sizeof(float) : 0};
}

size_t PackedFilters::tap_stride() const {
  // Winograd's transform reads all taps side by side. A line apart, they do not fight for one set of the
  // cache.
  const bool has_gap = shape_.taps > 1 && shape_.channels >= few_channels;
  return (shape_.channels + (has_gap ? 2 : 0)) * panel_columns;
}

float* PackedFilters::panel_at(size_t group, size_t first) const {
  const size_t panel = group * pieces(shape_.count, panel_columns) + first / panel_columns;
  return reinterpret_cast<float*>(packed_.data() + panel * panel_bytes());
}

}  // namespace firecrest
