#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/axis_split.h"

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

/// Writes the result's rows from `begin` up to `end`, each of `split.inner` floats. `split` is the input's.
/// A position without taps gets `outside`.
void filter_rows(const AxisFilter& filter, AxisSplit split, float outside, const float* x, float* y,
                 size_t begin, size_t end);

/// The same along the last axis, of this length in the input. `begin` and `end` count whole lines.
void filter_lines(const AxisFilter& filter, size_t length, float outside, const float* x, float* y,
                  size_t begin, size_t end);

}  // namespace firecrest
