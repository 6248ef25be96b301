#include "core/ops/element_offsets.h"

#include <algorithm>

namespace firecrest {
namespace {

std::vector<bool> axes_between(size_t rank, size_t begin, size_t end) {
  std::vector<bool> chosen(rank);
  for (size_t axis = begin; axis < end; ++axis) chosen[axis] = true;
  return chosen;
}

/// `shape`, with size 1 on the axes where `chosen` differs from `kept`.
Ints only_axes(IntSpan shape, const std::vector<bool>& chosen, bool kept) {
  Ints sizes;
  for (size_t axis = 0; axis < shape.size(); ++axis) sizes.push_back(chosen[axis] == kept ? shape[axis] : 1);
  return sizes;
}

/// Walks `sizes` through a tensor of shape `stored`, standing still where that has size 1 or no axis.
Offsets walk(IntSpan stored, IntSpan sizes) {
  if (std::ranges::find(sizes, 0) != sizes.end()) return {};
  Offsets offsets(element_count(sizes));
  size_t done = 1;
  size_t stride = 1;
  for (size_t from_end = 1; from_end <= sizes.size(); ++from_end) {
    const int64_t stored_size = from_end <= stored.size() ? stored[stored.size() - from_end] : 1;
    const size_t step = stored_size == 1 ? 0 : stride;
    const size_t end = done * sizes[sizes.size() - from_end];
    for (size_t i = done; i < end; ++i) offsets[i] = offsets[i - done] + step;
    done = end;
    stride *= stored_size;
  }
  return offsets;
}

}  // namespace

Offsets broadcast_offsets(IntSpan operand, IntSpan shape) { return walk(operand, shape); }

AxisGroups::AxisGroups(IntSpan shape, const std::vector<bool>& chosen)
    : starts_(walk(shape, only_axes(shape, chosen, false))) {
  if (!starts_.empty()) members_ = walk(shape, only_axes(shape, chosen, true));
}

AxisGroups::AxisGroups(IntSpan shape, size_t begin, size_t end)
    : AxisGroups(shape, axes_between(shape.size(), begin, end)) {}

}  // namespace firecrest
