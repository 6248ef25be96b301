#pragma once

#include "core/kernels/attention.h"
#include "core/ops/head_layout.h"

// Each attention operator only describes its operands as an `Attention`. They share the reference kernel and
// the tuned one. All have the result, the keys, the values and the scores as their outputs.

namespace firecrest {

/// For float32 operands. It reads only shapes, so it serves before a run too.
using DescribeAttention = Attention (*)(const KernelCall&);

Attention describe_attention(const KernelCall& call);
Attention describe_strided_attention(const KernelCall& call);
Attention describe_group_query_attention(const KernelCall& call);
Attention describe_multi_head_attention(const KernelCall& call);
/// Null for an operator that is no attention.
DescribeAttention attention_describer(std::string_view type);

/// The twin of an attention operator whose past and present are [tokens, batch, heads, size], and may be the
/// same bytes. Null for any other operator.
const char* appending_form(std::string_view type);
inline bool appends(const OpDef& def) { return def.type.starts_with("Appending"); }

/// Rejects lengths and positions that lie outside the operands.
void check_lengths(const Attention& attention);

void attend_plainly(Attention attention);

template <DescribeAttention Describe>
void attention_reference(const KernelCall& call) {
  run_in_float32(call, [](const KernelCall& wide) { attend_plainly(Describe(wide)); });
}

/// `heads` is read only at rank 3.
AttentionOperand operand_of(const TensorView& tensor, size_t heads);

/// Completes an attention that has its three operands, with the outputs, the scale, and the past keys at this
/// input and the values after them.
void add_past_and_outputs(Attention& attention, const KernelCall& call, size_t past_input);

/// The tensor's axes are the last ones of the scores.
ScoreMask mask_of(const TensorView& tensor, ScoreMask::Kind kind);

struct AttentionDims {
  HeadDims queries;
  HeadDims keys;
  HeadDims values;

  /// Rejects operands that do not fit each other or the past at this input. Returns the past's length.
  Dim check(const Inference& in, size_t past_input);
  Dims scores(Dim keys_seen) const { return {queries.batch, queries.heads, queries.tokens, keys_seen}; }
  /// The result has the rank of the first input.
  void set_outputs(Inference& in, Dim present_length) const;
};

/// Refuses an operator that has any input from this one on.
void refuse_inputs_from(const Inference& in, size_t first);

}  // namespace firecrest
