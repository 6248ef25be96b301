#pragma once

#include <cstdint>

namespace firecrest {

/// IEEE 754 binary16.
struct Float16 {
  uint16_t bits = 0;

  static Float16 nearest(double value);
  float to_float() const;
};

/// The upper half of a float32.
struct BFloat16 {
  uint16_t bits = 0;

  static BFloat16 nearest(double value);
  float to_float() const;
};

}  // namespace firecrest
