#pragma once

#include "core/graph/attributes.h"
#include "core/kernels/axis_filter.h"

// Where Resize samples one axis, and with which weights.

namespace firecrest {

/// A fraction, so that a position that falls on a pixel, or midway between two, is computed to do so.
struct Scale {
  double resized = 1;
  double original = 1;
  /// Whether it is a float32 that stands for a number such as 0.6, and so is good to that precision only.
  bool is_rounded = false;

  double value() const { return resized / original; }
};

struct ResizedAxis {
  size_t axis;
  int64_t input;
  int64_t output;
  Scale scale;
  /// The region of interest, as fractions of the axis.
  double start = 0;
  double end = 1;
};

/// `attributes` are those of a Resize.
AxisFilter resampling_filter(const ResizedAxis& axis, const Attributes& attributes);

}  // namespace firecrest
