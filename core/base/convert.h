#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/tensor.h"

// Generic code computes in one of three wide types (double, int64_t, uint64_t) and converts at its edges.
// That is one instantiation for a whole family of dtypes, which keeps the download small.
// These functions take `dtypes::numbers` and bool; string handles read and write as uint32.

namespace firecrest {

/// Reads `into.size()` elements of `dtype`. `Wide` is double, int64_t or uint64_t.
template <typename Wide>
void widen(DType dtype, const void* from, std::span<Wide> into);

/// Writes elements of `dtype`. Floats round to nearest even, integers wrap, and anything but 0 is true.
/// A float becomes an integer by truncating, saturating to 64 bits (NaN is 0) and then wrapping.
template <typename Wide>
void narrow(std::span<const Wide> from, DType dtype, void* into);

template <typename Wide>
std::vector<Wide> read_as(const TensorView& tensor) {
  std::vector<Wide> values(tensor.count());
  widen<Wide>(tensor.dtype, tensor.data, values);
  return values;
}

template <typename Wide>
void write_from(const std::vector<Wide>& values, const TensorView& tensor) {
  narrow<Wide>(values, tensor.dtype, tensor.data);
}

/// `values` holds one number for each element of `shape`.
template <typename Wide>
Tensor make_tensor(DType dtype, Ints shape, const std::vector<Wide>& values) {
  Tensor tensor(dtype, std::move(shape));
  write_from(values, tensor.view());
  return tensor;
}

}  // namespace firecrest
