#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/dtype.h"

namespace firecrest {

/// The values of an integer dtype, packed ones too.
struct IntegerRange {
  explicit IntegerRange(DType dtype) {
    const bool is_signed = (dtypes::signed_integers | DType::int4 | DType::int2).contains(dtype);
    const double count = std::ldexp(1, static_cast<int>(bits_of(dtype)));
    lowest = is_signed ? -count / 2 : 0;
    highest = lowest + count - 1;
  }

  /// NaN becomes the lowest.
  double saturate(double value) const { return value > lowest ? std::min(value, highest) : lowest; }

  double lowest;
  double highest;
};

}  // namespace firecrest
