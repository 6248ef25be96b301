#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/tensor.h"

namespace firecrest {

/// An element with a key that orders like its value. NaN is above every number, and the zeros are equal.
struct Ranked {
  /// Whether it comes first: by the higher key, and then by the lower index.
  bool operator<(const Ranked& other) const {
    return key != other.key ? key > other.key : index < other.index;
  }

  uint64_t key;
  uint32_t index;
};

uint64_t ranking_key(double value);
/// The key of each element of a tensor of numbers or bools. A string's is its handle.
std::vector<uint64_t> ranking_keys(const TensorView& tensor);

/// Elements that lie `stride` apart.
struct RankedLine {
  /// float32, int32 or int64.
  DType dtype;
  const void* first;
  size_t length;
  size_t stride;
};

/// Fills `best` with the line's largest or smallest elements, in order. It is neither empty nor longer than
/// the line.
void select_best(const RankedLine& line, bool largest, std::span<Ranked> best);

}  // namespace firecrest
