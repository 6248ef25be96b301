#pragma once

#include <algorithm>
#include <cstddef>

#include "core/base/tensor.h"

namespace firecrest {

/// Neighbouring columns that run the whole length of an `AxisSplit`.
struct Strip {
  /// The offset of the first column's first element.
  size_t start;
  /// The offset of the first column in a tensor with one element to a column.
  size_t column;
  size_t width;
};

/// A tensor seen as [outer, length, inner], for work along the middle axis.
struct AxisSplit {
  size_t outer = 1;
  size_t length = 1;
  size_t inner = 1;

  /// The middle axis is made of those from `begin` up to `end`.
  static AxisSplit of(IntSpan shape, size_t begin, size_t end) {
    const auto count = [](IntSpan sizes) { return static_cast<size_t>(element_count(sizes)); };
    return {count(shape.first(begin)), count(shape.subspan(begin, end - begin)), count(shape.subspan(end))};
  }

  size_t strip_count(size_t width) const { return outer * strips_across(width); }
  /// The elements in a strip, at most.
  size_t strip_size(size_t width) const { return length * std::min(width, inner); }

  Strip strip(size_t index, size_t width) const {
    const size_t slice = index / strips_across(width);
    const size_t first = index % strips_across(width) * width;
    return {slice * length * inner + first, slice * inner + first, std::min(width, inner - first)};
  }

 private:
  size_t strips_across(size_t width) const { return (inner + width - 1) / width; }
};

}  // namespace firecrest
