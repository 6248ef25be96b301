#pragma once

#include <cstddef>

#include "core/kernels/window_axis.h"

namespace firecrest {

/// What some rows of an image add to the channels-last result of a transposed convolution. The windows lead
/// from that result to the image.
struct Patches {
  WindowAxis rows;
  WindowAxis columns;
  size_t groups = 1;
  size_t group_filters = 0;
  /// The image's rows from `row_begin` up to `row_end`, each [columns, groups, taps, filters of a group].
  const float* values = nullptr;
  int64_t row_begin = 0;
  int64_t row_end = 0;

  size_t group_size() const { return rows.kernel * columns.kernel * group_filters; }
  size_t row_size() const { return columns.output * groups * group_size(); }
  size_t result_row_size() const { return columns.input * groups * group_filters; }
};

/// Adds the patches to the rows from `begin` up to `end` of one image's result.
void add_patches(const Patches& patches, float* y, int64_t begin, int64_t end);

}  // namespace firecrest
