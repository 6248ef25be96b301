#pragma once

#include "core/base/buffer.h"
#include "core/kernels/panel.h"

namespace firecrest {

/// The weights of a convolution. Those of a matrix product are filters of one tap.
struct FilterShape {
  size_t groups = 1;
  /// In each group, as are the channels.
  size_t count = 0;
  size_t channels = 0;
  size_t taps = 1;
};

/// Float32 filters as panels, in which each tap is a run of channels.
class PackedFilters {
 public:
  /// Below so many channels the taps follow each other without a gap, and so can be read as one run.
  static constexpr size_t few_channels = 32;

  /// In `layout`, a row is a channel and a column a filter. A filter's taps are neighbours.
  PackedFilters(const float* weights, FilterShape shape, MatrixLayout layout);

  const FilterShape& shape() const { return shape_; }
  size_t panel_bytes() const { return shape_.taps * tap_stride() * sizeof(float); }
  /// Up to `columns` filters of a group, from one that starts a panel.
  Panels panels(size_t group, size_t first, size_t columns) const;

 private:
  size_t tap_stride() const;
  float* panel_at(size_t group, size_t first) const;

  FilterShape shape_;
  Buffer packed_;
};

}  // namespace firecrest
