#include "core/shape/shape.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"

namespace firecrest {

Dims to_dims(IntSpan sizes) { return {sizes.begin(), sizes.end()}; }

std::optional<Ints> static_sizes(DimSpan dims) {
  Ints sizes;
  for (const Dim dim : dims) {
    if (!dim.is_static()) return std::nullopt;
    sizes.push_back(dim.value());
  }
  return sizes;
}

Dim product(DimSpan dims) {
  Dim result = 1;
  for (const Dim dim : dims) result = result * dim;
  return result;
}

std::string to_string(DimSpan dims) {
  return concat({"[", join(dims, ", ", [](Dim dim) { return dim.to_string(); }), "]"});
}

Dims broadcast_shapes(DimSpan a, DimSpan b) {
  Dims result(std::max(a.size(), b.size()), 1);
  std::copy_backward(a.begin(), a.end(), result.end());
  for (size_t axis = 0; axis < b.size(); ++axis) {
    Dim& size = result[result.size() - b.size() + axis];
    if (size.is_static() && b[axis].is_static() && size != b[axis] && size != 1 && b[axis] != 1) {
      fail(ErrorCode::invalid_model,
           {"Shapes ", to_string(a), " and ", to_string(b), " cannot be broadcast."});
    }
    size = broadcast_dim(size, b[axis]);
  }
  return result;
}

size_t resolve_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    fail(ErrorCode::invalid_model, {"Axis ", axis, " is out of range for rank ", rank, "."});
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

std::vector<bool> resolve_axes(IntSpan axes, size_t rank) {
  std::vector<bool> listed(rank);
  for (const int64_t axis : axes) {
    const size_t resolved = resolve_axis(axis, rank);
    if (listed[resolved])
      fail(ErrorCode::invalid_model, {"The axes ", to_string(axes), " name one axis twice."});
    listed[resolved] = true;
  }
  return listed;
}

Ints invert_permutation(IntSpan permutation) {
  Ints inverse(permutation.size());
  for (size_t axis = 0; axis < permutation.size(); ++axis)
    inverse[permutation[axis]] = static_cast<int64_t>(axis);
  return inverse;
}

Ints to_channels_last(size_t rank) {
  Ints permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  if (rank > 2) std::rotate(permutation.begin() + 1, permutation.begin() + 2, permutation.end());
  return permutation;
}

Ints to_channels_first(size_t rank) { return invert_permutation(to_channels_last(rank)); }

}  // namespace firecrest
