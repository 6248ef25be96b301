#pragma once

#include <cmath>
#include <numbers>

namespace firecrest {

/// A draw from a normal distribution, from two uniform ones in [0, 1).
inline double box_muller(double mean, double scale, double first, double second) {
  return mean + scale * std::sqrt(-2 * std::log(1 - first)) * std::cos(2 * std::numbers::pi * second);
}

}  // namespace firecrest
