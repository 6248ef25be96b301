#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/rotary.h"

namespace firecrest {

/// For float32 tables, whose last axis has an angle for each pair. `ids` may be absent.
Rotation rotation_of(const TensorView& cosines, const TensorView& sines, const TensorView& ids,
                     bool is_interleaved);

/// Rejects a position that the tables do not have.
void check_position(const Rotation& rotation, uint64_t position);

/// One run of ONNX's RotaryEmbedding or of ONNX Runtime's.
struct RotaryEmbedding {
  size_t batch;
  size_t heads;
  size_t rows;
  size_t size;
  HeadRows from;
  HeadRows into;
  Rotation rotation;

  /// Without ids the tables have a row for each token.
  uint64_t position(size_t sequence, size_t row) const {
    return rotation.position(sequence, row, sequence * rows);
  }
};

/// For float32 operands. Checks the positions.
RotaryEmbedding rotary_embedding_of(const KernelCall& call);

}  // namespace firecrest
