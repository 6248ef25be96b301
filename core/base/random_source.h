#pragma once

#include <cstdint>
#include <random>

namespace firecrest {

/// The numbers of one random operator. They go on from run to run, and are the same everywhere for a seed.
class RandomSource {
 public:
  explicit RandomSource(uint64_t seed) : engine_(seed) {}

  /// In [0, 1). The standard's distributions are left out, as each library has its own.
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace firecrest
