#pragma once

#include <cstddef>
#include <cstdint>

namespace firecrest {

/// Kernels keep one counter for each axis on the stack.
inline constexpr size_t max_rank = 16;

/// Half of WebAssembly's address space, so that a byte offset always fits a signed 32-bit integer.
inline constexpr int64_t max_tensor_bytes = (int64_t{1} << 31) - 4096;

/// Integer tensors up to this size are followed symbolically and computed when shapes are bound.
inline constexpr int64_t max_shape_elements = 64;

}  // namespace firecrest
