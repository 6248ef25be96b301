#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/sampling.h"

namespace firecrest {

/// Where GridSample reads its image.
struct GridSampling {
  GridSampling() = default;
  explicit GridSampling(const KernelCall& call);

  /// For a coordinate of the grid, which runs from -1 to 1, along an axis of this size.
  AxisTaps taps(double coordinate, size_t size) const;

  SampleMode mode = SampleMode::linear;
  SamplePadding padding = SamplePadding::zeros;
  bool aligns_corners = false;
  bool is_float64 = false;
};

}  // namespace firecrest
