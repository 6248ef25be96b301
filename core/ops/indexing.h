#pragma once

#include <cstdint>

namespace firecrest {

[[noreturn]] void reject_index(int64_t index, int64_t size);

/// Counts a negative index from the end. Rejects unless it lies in [-size, size).
inline int64_t resolve_index(int64_t index, int64_t size) {
  if (index < -size || index >= size) reject_index(index, size);
  return index < 0 ? index + size : index;
}

}  // namespace firecrest
