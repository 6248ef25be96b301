#pragma once

#include <cstddef>

#include "core/kernels/window_axis.h"

// Windows over channels-last float images, where each channel is on its own. The kernels write the rows from
// `begin` up to `end`, counted across the batch, and read up to seven floats past the end of an operand.

namespace firecrest {

struct ImageWindow {
  WindowAxis rows;
  WindowAxis columns;
  size_t channels = 0;

  /// About the elements that one row of the result reads, for sharing out work.
  size_t row_cost() const;
};

/// NaN beats every number, and a window that covers only padding gives -inf.
void max_pool_rows(const ImageWindow& window, const float* x, float* y, size_t begin, size_t end);

void average_pool_rows(const ImageWindow& window, bool counts_padding, const float* x, float* y, size_t begin,
                       size_t end);

}  // namespace firecrest
