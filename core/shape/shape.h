#pragma once

#include <optional>
#include <string>

#include "core/base/tensor.h"
#include "core/shape/dim.h"

namespace firecrest {

Dims to_dims(IntSpan sizes);
/// The integers, where every dimension is one.
std::optional<Ints> static_sizes(DimSpan dims);
Dim product(DimSpan dims);
/// "[batch, 3, 224, 224]".
std::string to_string(DimSpan dims);

/// NumPy's rule. Throws where the shapes can never be broadcast.
Dims broadcast_shapes(DimSpan a, DimSpan b);

/// Counts a negative axis from the end. Throws unless it lies in [-rank, rank).
size_t resolve_axis(int64_t axis, size_t rank);
/// For each axis of the rank, whether it is listed. Throws on a repeat.
std::vector<bool> resolve_axes(IntSpan axes, size_t rank);

/// Element i of the result is `items[permutation[i]]`, as with Transpose's `perm`.
template <typename Item>
std::vector<Item> permute(const std::vector<Item>& items, IntSpan permutation) {
  std::vector<Item> permuted;
  permuted.reserve(permutation.size());
  for (const int64_t from : permutation) permuted.push_back(items[from]);
  return permuted;
}

Ints invert_permutation(IntSpan permutation);
/// The permutation from channels-first to channels-last: [0, 2, 3, 1] at rank 4.
Ints to_channels_last(size_t rank);
Ints to_channels_first(size_t rank);

}  // namespace firecrest
