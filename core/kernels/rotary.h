#pragma once

#include <cstddef>
#include <cstdint>

namespace firecrest {

/// Where a tensor keeps the vector of each token for each head, whichever axis comes first.
struct HeadRows {
  float* data = nullptr;
  size_t batch_stride = 0;
  size_t head_stride = 0;
  size_t row_stride = 0;

  float* at(size_t batch, size_t head, size_t row) const {
    return data + batch * batch_stride + head * head_stride + row * row_stride;
  }
};

/// Turns pairs of a head's elements by angles that depend on the token's position.
struct Rotation {
  /// Both are [positions, pairs].
  const float* cosines = nullptr;
  const float* sines = nullptr;
  size_t positions = 0;
  size_t pairs = 0;
  /// Whether a pair are neighbours, and not `pairs` apart.
  bool is_interleaved = false;
  /// Each token's position, or else only that of every sequence's first token.
  const int64_t* ids = nullptr;
  bool has_id_per_token = false;
  size_t ids_stride = 0;

  /// `start` is the first token's position where there are no ids. A negative id gives a huge position.
  uint64_t position(size_t batch, size_t row, size_t start) const {
    if (!ids) return start + row;
    return has_id_per_token ? ids[batch * ids_stride + row] : static_cast<uint64_t>(ids[0]) + row;
  }

  /// Elements past the pairs are copied.
  void apply(const float* from, size_t size, size_t position, float* into) const;
};

/// `x * cosines + (-second half, first half) * sines`, where all have twice `half` elements.
void rotate_halves(const float* x, const float* cosines, const float* sines, size_t half, float* into);

}  // namespace firecrest
