#pragma once

#include <string>

#include "core/runtime/session.h"

namespace firecrest::cli {

/// How one output of two models differs.
struct Difference {
  /// These two are over the elements that are finite in both.
  double max_absolute = 0;
  /// The L2 norm of the difference, over that of the expected value.
  double relative_l2 = 0;
  /// What no tolerance excuses, such as another shape, or a NaN in only one. Empty where there is nothing.
  std::string mismatch;
  /// Elements that are NaN, or the same infinity, in both.
  uint64_t shared_non_finite = 0;
};

/// Integers, bools and strings must be equal. Strings are handles into one table.
Difference difference_between(const Container& expected, const Container& actual);

/// "float32 [1, 3]", or what else the value is.
std::string describe_value(const Container& value);

}  // namespace firecrest::cli
