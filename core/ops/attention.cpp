#include <algorithm>

#include "core/ops/attention_core.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

enum Input : uint8_t { mask_input = 3, past_input, key_counts_input = 6 };

void check_mask(Dims mask, const Dims& scores) {
  // Keys past the end of the mask are hidden.
  if (!mask.empty() && !never_equal(min(mask.back(), scores.back()), mask.back())) mask.back() = 1;
  require_broadcast_to("attn_mask", mask, scores);
}

void infer_attention(Inference& in) {
  const Attributes& attributes = in.attributes();
  const auto dims_of = [&](size_t input, std::string_view heads) {
    return head_dims(in, input, in.shape(input).size() == 3 ? head_count(attributes, heads) : 0);
  };
  AttentionDims dims{dims_of(0, "q_num_heads"), dims_of(1, "kv_num_heads"), dims_of(2, "kv_num_heads")};
  const Dim keys = dims.check(in, past_input) + dims.keys.tokens;
  if (in.has(mask_input)) check_mask(in.shape(mask_input), dims.scores(keys));
  if (in.has(key_counts_input))
    require_shape("nonpad_kv_seqlen", in.shape(key_counts_input), {dims.queries.batch});
  const int64_t mode = attributes.integer("qk_matmul_output_mode");
  if (mode < 0 || mode > 3) reject({"qk_matmul_output_mode must lie between 0 and 3, not ", mode, "."});
  dims.set_outputs(in, keys);
}

}  // namespace

Attention describe_attention(const KernelCall& call) {
  const Attributes& attributes = call.attributes;
  Attention a;
  a.queries = operand_of(call.inputs[0], attributes.integer("q_num_heads"));
  a.keys = operand_of(call.inputs[1], attributes.integer("kv_num_heads"));
  a.values = operand_of(call.inputs[2], attributes.integer("kv_num_heads"));
  add_past_and_outputs(a, call, past_input);
  const TensorView& mask = call.inputs[mask_input];
  a.masks[0] =
      mask_of(mask, mask.dtype == DType::boolean ? ScoreMask::Kind::visibility : ScoreMask::Kind::bias);
  if (mask.rank() > 0) a.key_limit = mask.shape.back();
  a.key_counts = static_cast<const int64_t*>(call.inputs[key_counts_input].data);
  a.is_causal = attributes.flag("is_causal");
  // Any longer window sees every key, and would wrap.
  const auto reach = [&](std::string_view side) {
    return std::min<int64_t>(attributes.integer(side), 1 << 30);
  };
  if (reach("left_window_size") >= 0) a.window = reach("left_window_size") + 1;
  a.lookahead = reach("right_window_size");
  a.softcap = attributes.real("softcap");
  using enum ScoreStage;
  constexpr ScoreStage stages[] = {products, capped, masked, weights};
  if (call.outputs[3].present()) a.score_stage = stages[attributes.integer("qk_matmul_output_mode")];
  return a;
}

void define_attention(OpDefs& ops) {
  ops.emplace_back("Attention",
                   "Softmax(Q * K' * scale + mask) * V for each head. A softcap comes before the mask.")
      .since(23)
      .input("Q", head_dtypes)
      .rank(3, 4)
      .input("K", Like{"Q"})
      .rank(3, 4)
      .input("V", head_dtypes)
      .rank(3, 4)
      .input("attn_mask", head_dtypes | DType::boolean)
      .optional()
      .rank(0, 4)
      .input("past_key", Like{"Q"})
      .optional()
      .rank(4)
      .input("past_value", Like{"V"})
      .optional()
      .rank(4)
      .input("nonpad_kv_seqlen", DType::int64)
      .optional()
      .output("Y", Like{"Q"})
      .output("present_key", Like{"Q"})
      .optional()
      .output("present_value", Like{"V"})
      .optional()
      .output("qk_matmul_output", Like{"Q"})
      .optional()
      .integer("is_causal", 0)
      .integer("kv_num_heads", 0)
      .integer("left_window_size", -1)
      .integer("q_num_heads", 0)
      .integer("qk_matmul_output_mode", 0)
      .integer("right_window_size", -1)
      .real("scale", 0)
      .real("softcap", 0)
      .optional_attribute("softmax_precision", AttributeKind::integer)
      .infer(infer_attention)
      .reference(attention_reference<describe_attention>);
}

}  // namespace firecrest
