#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/kernels/simd.h"

namespace firecrest {

/// Copies `Count` unaligned pieces through registers.
template <typename Piece, size_t Count>
[[gnu::always_inline]] inline void copy_pieces(const std::byte* from, std::byte* into) {
  for (size_t i = 0; i < Count; ++i) {
    Piece piece;
    std::memcpy(&piece, from + i * sizeof piece, sizeof piece);
    std::memcpy(into + i * sizeof piece, &piece, sizeof piece);
  }
}

/// Copies at least one group of `Count` pieces. The last group overlaps the one before.
template <typename Piece, size_t Count = 1>
[[gnu::always_inline]] inline void copy_in_groups(const std::byte* from, size_t size, std::byte* into) {
  constexpr size_t group = Count * sizeof(Piece);
  const size_t last = size - group;
  for (size_t at = 0; at < last; at += group) copy_pieces<Piece, Count>(from + at, into + at);
  copy_pieces<Piece, Count>(from + last, into + last);
}

/// memcpy in SIMD. WebAssembly's own is several times slower on shared memory in V8, even for long runs.
inline void copy_bytes(const std::byte* from, size_t size, std::byte* into) {
  if (size >= 64) {
    copy_in_groups<simd::I32x4, 4>(from, size, into);
  } else if (size >= 16) {
    copy_in_groups<simd::I32x4>(from, size, into);
  } else if (size >= 4) {
    copy_in_groups<uint32_t>(from, size, into);
  } else if (size > 0) {
    into[0] = from[0];
    into[size / 2] = from[size / 2];
    into[size - 1] = from[size - 1];
  }
}

}  // namespace firecrest
