#pragma once

#include <vector>

#include "core/base/tensor.h"

// Tables of row-major offsets, which turn a walk over any axes into a plain loop.

namespace firecrest {

using Offsets = std::vector<size_t>;

/// For each element of `shape`, the element of `operand` that is broadcast to it.
Offsets broadcast_offsets(IntSpan operand, IntSpan shape);

/// The elements of a tensor in groups, where the members of a group differ only along some chosen axes.
class AxisGroups {
 public:
  AxisGroups(IntSpan shape, const std::vector<bool>& chosen);
  /// Chooses the axes from `begin` up to `end`.
  AxisGroups(IntSpan shape, size_t begin, size_t end);

  size_t count() const { return starts_.size(); }
  size_t group_size() const { return members_.size(); }
  size_t offset(size_t group, size_t member) const { return starts_[group] + members_[member]; }

  template <typename Value>
  std::vector<Value> gather(const std::vector<Value>& elements, size_t group) const {
    std::vector<Value> values(group_size());
    for (size_t member = 0; member < values.size(); ++member)
      values[member] = elements[offset(group, member)];
    return values;
  }

 private:
  Offsets starts_;
  Offsets members_;
};

}  // namespace firecrest
