#pragma once

#include "core/kernels/attention.h"

namespace firecrest {

/// Attention in bands of queries that share their keys. A running softmax takes the keys a block at a time,
/// so that the scores are never stored whole.
class AttentionBands {
 public:
  /// There are at least `wanted` bands, where there are enough queries.
  AttentionBands(const Attention& attention, size_t wanted);

  size_t count() const;
  /// About the elements that a band touches.
  size_t cost() const;
  /// For one band at a time.
  size_t scratch_bytes() const;

  /// The operands must be ready, and padded as a `Buffer` is.
  void attend(size_t band, std::byte* scratch) const;

 private:
  class Band;

  const Attention& attention_;
  /// The queries that share a head of the keys, counted by token and then by head.
  size_t rows_;
  size_t band_rows_;
  size_t block_keys_;
};

}  // namespace firecrest
