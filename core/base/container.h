#pragma once

#include <vector>

#include "core/base/tensor.h"

namespace firecrest {

/// The value of a sequence, a map or an optional. An optional tensor that is present has one item.
struct Container {
  bool present = true;
  /// A map is one item: its values, in a tensor of rank 1.
  std::vector<Tensor> items;
  /// For maps: each item's keys.
  std::vector<Tensor> keys;
};

}  // namespace firecrest
