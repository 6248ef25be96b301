#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace firecrest::fuzz {

/// Seeded, and the same on every platform.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  size_t below(size_t bound) { return engine_() % bound; }
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(below(high - low + 1)); }
  bool one_in(size_t times) { return below(times) == 0; }
  /// From a range that is not empty.
  template <typename Range>
  decltype(auto) pick(Range& items) {
    return items[below(std::size(items))];
  }

  /// Mostly small, since most others are refused at once; and else where arithmetic overflows.
  int64_t telling_integer();
  float telling_real();

 private:
  std::minstd_rand engine_;
};

}  // namespace firecrest::fuzz
