#include <algorithm>

#include "core/ops/attention_core.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/rotary.h"
#include "core/ops/size_lists.h"

namespace firecrest {
namespace {

enum Input : uint8_t {
  past_input = 3,
  last_keys_input = 5,
  total_input,
  cosines_input,
  sines_input,
  positions_input,
  bias_input,
  sinks_input,
  first_unsupported_input,
};

void check_rotary(const Inference& in, const HeadDims& queries) {
  if (!in.has(cosines_input) || !in.has(sines_input)) reject({"do_rotary needs cos_cache and sin_cache."});
  const Dims& table = in.shape(cosines_input);
  require_shape("sin_cache", in.shape(sines_input), table);
  if (never_equal(min(2 * table[1], queries.size), 2 * table[1]))
    reject({"cos_cache has ", table[1].to_string(), " angles, which is more than half of a head."});
  if (in.has(positions_input))
    require_shape("position_ids", in.shape(positions_input), {queries.batch, queries.tokens});
}

void infer_group_query_attention(Inference& in) {
  const Attributes& attributes = in.attributes();
  refuse_inputs_from(in, first_unsupported_input);
  if (attributes.flag("sliding_window_cache"))
    fail(ErrorCode::unsupported_model, {"sliding_window_cache is not supported."});
  if (in.wants(3) && attributes.integer("qk_output") != 2)
    fail(ErrorCode::unsupported_model, {"output_qk is supported only with qk_output = 2."});
  const int64_t heads = head_count(attributes, "num_heads");
  const int64_t key_heads = head_count(attributes, "kv_num_heads");
  if (in.has(1) != in.has(2)) reject({"key and value must be given together."});
  AttentionDims dims;
  if (in.has(1)) {
    dims = {head_dims(in, 0, heads), head_dims(in, 1, key_heads), head_dims(in, 2, key_heads)};
  } else {
    dims.queries = dims.keys = head_dims(in, 0, heads + 2 * key_heads);
    dims.queries.heads = heads;
    dims.keys.heads = key_heads;
    dims.values = dims.keys;
  }
  const Dim past = dims.check(in, past_input);
  const Dim tokens = unify(dims.queries.tokens, dims.keys.tokens, "The lengths of query and key");
  unify(product(in.shape(last_keys_input)), dims.queries.batch, "The size of seqlens_k and the batch");
  check_single_element(in, total_input, "total_sequence_length");
  const Dim total = in.elements(total_input) ? in.elements(total_input)->front() : Dim::unknown();
  if (never_equal(max(total, tokens), total))
    reject({"total_sequence_length is ", total.to_string(), ", but there are ", tokens.to_string(),
            " new tokens."});
  if (attributes.flag("do_rotary")) check_rotary(in, dims.queries);
  if (in.has(bias_input)) {
    const Dims& bias = in.shape(bias_input);
    require_broadcast_to("attention_bias", bias, dims.scores(max(total, bias[3])));
  }
  if (in.has(sinks_input)) require_shape("head_sink", in.shape(sinks_input), {heads});
  dims.set_outputs(in, max(past, total));
  if (in.wants(3)) in.set_shape(dims.scores(total), 3);
}

/// Some of the heads of a tensor that has those of the queries, the keys and the values in turn.
AttentionOperand part_of(AttentionOperand packed, size_t first_head, size_t heads) {
  packed.given.data = packed.given.at(0, first_head, 0);
  packed.heads = heads;
  return packed;
}

}  // namespace

Attention describe_group_query_attention(const KernelCall& call) {
  const Attributes& attributes = call.attributes;
  const std::span<const TensorView> inputs = call.inputs;
  const size_t heads = attributes.integer("num_heads");
  const size_t key_heads = attributes.integer("kv_num_heads");
  Attention a;
  if (inputs[1].present()) {
    a.queries = operand_of(inputs[0], heads);
    a.keys = operand_of(inputs[1], key_heads);
    a.values = operand_of(inputs[2], key_heads);
  } else {
    const AttentionOperand packed = operand_of(inputs[0], heads + 2 * key_heads);
    a.queries = part_of(packed, 0, heads);
    a.keys = part_of(packed, heads, key_heads);
    a.values = part_of(packed, heads + key_heads, key_heads);
  }
  add_past_and_outputs(a, call, past_input);
  a.key_limit = inputs[total_input].elements<int32_t>()[0];
  a.keys.capacity = a.values.capacity = std::max(a.past_rows, a.key_limit);
  a.keys.is_copied = a.values.is_copied = true;
  a.is_prompt = a.key_limit == a.queries.rows;
  a.last_keys = static_cast<const int32_t*>(inputs[last_keys_input].data);
  if (attributes.flag("do_rotary")) {
    a.rotation = rotation_of(inputs[cosines_input], inputs[sines_input], inputs[positions_input],
                             attributes.flag("rotary_interleaved"));
    // In a prompt ONNX Runtime counts on from the first id.
    a.rotation.has_id_per_token = !a.is_prompt;
    a.queries.is_copied = a.queries.is_rotated = a.keys.is_rotated = true;
  }
  a.is_causal = attributes.flag("causal");
  if (a.is_causal) a.window = attributes.integer("local_window_size");
  a.softcap = attributes.real("softcap");
  a.masks[0] = mask_of(inputs[bias_input], ScoreMask::Kind::bias);
  a.has_sink = attributes.integer("smooth_softmax") == 1;
  a.sinks = static_cast<const float*>(inputs[sinks_input].data);
  if (call.outputs[3].present()) a.score_stage = ScoreStage::weights;
  return a;
}

void define_group_query_attention(OpDefs& ops) {
  OpDef& op =
      ops.emplace_back("com.microsoft.GroupQueryAttention",
                       "Causal attention that keeps a cache, for sequences that are padded on the right.");
  const auto optional = [&](std::string_view port, size_t rank) {
    op.input(port, Like{"query"}).optional().rank(rank);
  };
  op.input("query", head_dtypes).rank(3);
  optional("key", 3);
  optional("value", 3);
  optional("past_key", 4);
  optional("past_value", 4);
  op.input("seqlens_k", DType::int32).input("total_sequence_length", DType::int32).rank(0, 1).decides_shape();
  optional("cos_cache", 2);
  optional("sin_cache", 2);
  op.input("position_ids", DType::int64).optional();
  optional("attention_bias", 4);
  optional("head_sink", 1);
  for (const char* port : {"k_scale", "v_scale", "q_norm_weight", "k_norm_weight", "query_seqlens"})
    op.input(port, dtypes::numbers).optional();
  op.output("output", Like{"query"});
  for (const char* port : {"present_key", "present_value", "output_qk"})
    op.output(port, Like{"query"}).optional();
  for (const char* name : {"do_rotary", "rotary_interleaved", "qk_output", "sliding_window_cache"})
    op.integer(name, 0);
  op.required_attribute("num_heads", AttributeKind::integer)
      .required_attribute("kv_num_heads", AttributeKind::integer)
      .integer("causal", 1)
      .integer("local_window_size", -1)
      .integer("smooth_softmax", -1)
      .real("scale", 0)
      .real("softcap", 0)
      .choice("k_quant_type", {"NONE"})
      .choice("v_quant_type", {"NONE"})
      // ONNX Runtime's optimiser writes out the defaults of attributes that only unsupported inputs use.
      .optional_attribute("kv_cache_bit_width", AttributeKind::integer)
      .optional_attribute("qk_norm_epsilon", AttributeKind::real)
      .infer(infer_group_query_attention)
      .reference(attention_reference<describe_group_query_attention>);
}

}  // namespace firecrest
