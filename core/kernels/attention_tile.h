#pragma once

#include "core/kernels/attention.h"

// Attention in tiles of a few queries that share their keys. A running softmax takes the keys a block at a
// time, so that the scores are never stored whole.

namespace firecrest {

size_t attention_tile_count(const Attention& attention);

/// For one tile at a time. It is a multiple of 16.
size_t attention_tile_scratch_bytes(const Attention& attention);

/// The operands must be ready, and padded as a `Buffer` is.
void attend_tile(const Attention& attention, size_t tile, std::byte* scratch);

}  // namespace firecrest
