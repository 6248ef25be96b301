#pragma once

#include "core/kernels/axis_split.h"

namespace firecrest {

/// LRN, with the channels as the middle axis.
struct ResponseNormalization {
  AxisSplit split;
  size_t size = 1;
  float alpha = 0;
  float beta = 0;
  float bias = 0;
};

/// A plane is one channel of one image. It reads up to three floats past the end of `x`.
void normalize_response_planes(const ResponseNormalization& norm, const float* x, float* y, size_t begin,
                               size_t end);

}  // namespace firecrest
