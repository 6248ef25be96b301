#pragma once

#include "core/kernels/recurrence.h"

// RNN, GRU and LSTM in float32. Work is cut into blocks of hidden units, which threads can take apart.

namespace firecrest {

/// A row of sums for this many units fills four vector registers.
inline constexpr size_t block_units = 16;

inline size_t unit_blocks(size_t hidden_size) { return (hidden_size + block_units - 1) / block_units; }

/// Rearranges weights from [gates, hidden_size, depth] to [gates, blocks, depth, block_units], padded with
/// zeros. `gates` counts those of all directions.
void pack_gate_weights(const float* weights, size_t gates, size_t hidden_size, size_t depth, float* into);

/// One run of a layer. Optional operands that are left out are null.
struct RecurrentLayer {
  /// The floats that `work` must hold.
  static int64_t work_size(const Recurrence& is);

  /// Sets up the biases and the states.
  void begin() const;
  /// The number of items for `project` and `advance`: one for each direction and block.
  size_t items() const { return is.directions * unit_blocks(is.hidden_size); }
  /// Multiplies those rows of X by the item's part of W. All of this comes before the first turn.
  void project(size_t item, size_t row_begin, size_t row_end) const;
  /// A GRU that resets its state before multiplying it needs all reset gates first, so it has two.
  size_t phases() const { return is.cell == Cell::gru && !is.is_linear_before_reset ? 2 : 1; }
  /// Every item must finish a phase before any starts the next phase or turn.
  void advance(size_t item, size_t turn, size_t phase) const;
  /// Writes the final states.
  void finish() const;

  const Recurrence& is;
  const float* x;
  const float* packed_w;
  const float* packed_r;
  const float* bias;
  const int32_t* lengths;
  const float* initial_h;
  const float* initial_c;
  const float* peepholes;
  float* y;
  float* final_h;
  float* final_c;
  float* work;
};

}  // namespace firecrest
