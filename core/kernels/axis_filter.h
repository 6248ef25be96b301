#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace firecrest {

struct FilterTap {
  uint32_t source;
  double weight;
};

/// Makes each position along one axis of a result from a few along that axis of the input.
class AxisFilter {
 public:
  explicit AxisFilter(size_t axis) : axis_(axis) {}

  void add_position(std::span<const FilterTap> taps) {
    taps_.insert(taps_.end(), taps.begin(), taps.end());
    bounds_.push_back(static_cast<uint32_t>(taps_.size()));
  }

  size_t axis() const { return axis_; }
  size_t size() const { return bounds_.size() - 1; }
  /// No weight is 0, so an infinity spreads only to where it counts. None for a position outside the input.
  std::span<const FilterTap> taps(size_t position) const {
    return std::span(taps_).subspan(bounds_[position], bounds_[position + 1] - bounds_[position]);
  }

 private:
  size_t axis_;
  std::vector<FilterTap> taps_;
  std::vector<uint32_t> bounds_ = {0};
};

}  // namespace firecrest
