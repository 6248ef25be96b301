#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/recurrence.h"

namespace firecrest {

/// The positions of the inputs of LSTM. RNN and GRU lack the last two.
namespace recurrent_input {
inline constexpr size_t x = 0, w = 1, r = 2, bias = 3, lengths = 4, initial_h = 5, initial_c = 6,
                        peepholes = 7;
}  // namespace recurrent_input

/// For RNN, GRU and LSTM: all but the sizes. Rejects malformed attributes.
Recurrence recurrence_settings(const OpDef& def, const Attributes& attributes);

/// With the sizes.
Recurrence recurrence_of(const KernelCall& call);

/// Rejects a length that is negative or longer than X.
void check_sequence_lengths(const KernelCall& call, const Recurrence& recurrence);

}  // namespace firecrest
