#pragma once

#include "tests/support/harness.h"

namespace firecrest::test {

/// Floats with small whole values. Their sums of products are exact in any order, so results must be equal.
inline Tensor whole_floats(Random& random, const Ints& shape) {
  return floats(shape, values_of(random.tensor(shape, DType::int8, -4, 4)));
}

/// Strides, dilations and padding for a window over two axes.
inline Attributes random_window(Random& random) {
  Attributes attributes = {{"strides", Ints{random.integer(1, 3), random.integer(1, 3)}},
                           {"dilations", Ints{random.integer(1, 2), random.integer(1, 2)}}};
  const char* auto_pads[] = {"SAME_UPPER", "SAME_LOWER", "VALID"};
  if (random.integer(0, 1)) return attributes.set("auto_pad", auto_pads[random.integer(0, 2)]);
  return attributes.set(
      "pads", Ints{random.integer(0, 3), random.integer(0, 3), random.integer(0, 3), random.integer(0, 3)});
}

}  // namespace firecrest::test
