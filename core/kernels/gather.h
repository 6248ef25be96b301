#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace firecrest {

/// Slices that are picked from each block of a source in turn, and laid end to end.
struct GatheredSlices {
  const std::byte* from;
  size_t block_bytes;
  /// Which slices of a block, each already known to lie within it.
  std::span<const uint32_t> picks;
  size_t slice_bytes;
  std::byte* into;
};

/// Writes the result's slices from `begin` up to `end`.
void gather_slices(const GatheredSlices& slices, size_t begin, size_t end);

}  // namespace firecrest
