#include "core/ops/attention_core.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/integer_products.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

constexpr std::string_view multi_head_attention = "com.microsoft.MultiHeadAttention";

enum Input : uint8_t {
  bias_input = 3,
  padding_input,
  score_bias_input,
  past_input,
  first_unsupported_input = 8
};

void check_padding(const Dims& mask, const Dims& scores) {
  const Dim batch = scores[0];
  // The longer list also says where each sequence starts in a packed batch, which changes nothing here.
  if (mask.size() == 1 && !never_equal(mask[0], 3 * batch + 2)) return;
  if (mask.size() == 1) return require_shape("The mask", mask, {batch});
  require_broadcast_to("The mask", mask,
                       mask.size() == 2 ? Dims{batch, scores[3]} : Dims{batch, scores[2], scores[3]});
}

void infer_multi_head_attention(Inference& in) {
  refuse_inputs_from(in, first_unsupported_input);
  const int64_t heads = head_count(in.attributes(), "num_heads");
  AttentionDims dims{head_dims(in, 0, heads), head_dims(in, 1, heads), head_dims(in, 2, heads)};
  unify(dims.keys.heads, heads, "The heads of key and num_heads");
  const Dim keys = dims.check(in, past_input) + dims.keys.tokens;
  if (in.has(bias_input))
    require_shape("bias", in.shape(bias_input), {heads * (2 * dims.keys.size + dims.values.size)});
  if (in.has(padding_input)) check_padding(in.shape(padding_input), dims.scores(keys));
  if (in.has(score_bias_input))
    require_broadcast_to("attention_bias", in.shape(score_bias_input), dims.scores(keys));
  if (in.attributes().flag("unidirectional") && never_equal(dims.queries.tokens, 1))
    unify(dims.queries.tokens, dims.keys.tokens, "The lengths of a unidirectional query and its key");
  dims.set_outputs(in, keys);
}

ScoreMask padding_mask_of(const TensorView& tensor) {
  ScoreMask mask = mask_of(tensor, tensor.rank() == 1 ? ScoreMask::Kind::length : ScoreMask::Kind::padding);
  // Its first axis is the batch, whatever its rank.
  if (tensor.present()) std::swap(mask.strides[0], mask.strides[4 - tensor.rank()]);
  return mask;
}

// com.microsoft.Attention, which projects its input first.

enum PackedInput : uint8_t { weights_input = 1, packed_past_input = 4, packed_bias_input };

/// The widths of the queries, the keys and the values among the weights' columns.
Dims hidden_sizes(const Attributes& attributes, Dim columns) {
  if (!attributes.has("qkv_hidden_sizes")) return Dims(3, floor_div(columns, 3));
  const Ints& sizes = attributes.ints("qkv_hidden_sizes");
  if (sizes.size() != 3) reject({"qkv_hidden_sizes must have 3 entries, not ", sizes.size(), "."});
  return to_dims(sizes);
}

void infer_projecting_attention(Inference& in, size_t past_at) {
  for (const char* name : {"do_rotary", "past_present_share_buffer"}) {
    if (in.attributes().flag(name)) fail(ErrorCode::unsupported_model, {name, " is not supported."});
  }
  const int64_t heads = head_count(in.attributes(), "num_heads");
  const Dims& x = in.shape(0);
  const Dims sizes = hidden_sizes(in.attributes(), in.shape(weights_input)[1]);
  require_shape("weights", in.shape(weights_input), {x[2], sizes[0] + sizes[1] + sizes[2]});
  in.set_shape({x[0], x[1], sizes[2]});
  Dim past = 0;
  if (in.has(past_at)) past = in.shape(past_at)[3];
  in.set_shape({2, x[0], heads, past + x[1], floor_div(sizes[1], heads)}, 1);
}

void infer_packed_attention(Inference& in) {
  refuse_inputs_from(in, packed_bias_input + 1);
  infer_projecting_attention(in, packed_past_input);
}

/// A list has where each sequence's keys end. If it is twice as long as the batch, their starts follow.
Variable& mask_from_bounds(Variable& bounds, Variable& batch, Variable& keys, Builder& b) {
  Variable& zero = b.ints({0});
  Variable& twice = b.add("Add", {&batch, &batch});
  Variable& wide = b.cast(bounds, DType::int64);
  Variable& ends = b.add("Slice", {&wide, &zero, &batch});
  Variable& second = b.add("Slice", {&b.concat({&wide, &wide}, 0), &batch, &twice});
  Variable& starts = b.add("Where", {&b.add("Equal", {&b.size_of(bounds, 0), &twice}), &second, &zero});
  Variable& key =
      b.add("Range", {&b.scalar(0, DType::int64), &b.squeeze(keys, {0}), &b.scalar(1, DType::int64)});
  const auto lies_before = [&](Variable& bound) {
    return &b.cast(b.add("Less", {&key, &b.unsqueeze(bound, {1})}), DType::int32);
  };
  return b.add("Sub", {lies_before(ends), lies_before(starts)});
}

Replacement attend_to_projection(const Operator& op, Variable* projected, Variable* score_bias, Builder& b) {
  Variable& x = op.input(0);
  const Attributes& attributes = op.attributes();
  const std::vector<bool> three(3, true);
  std::vector<Variable*> inputs =
      attributes.has("qkv_hidden_sizes")
          ? b.add_with_outputs("Split", {projected, &b.ints(attributes.ints("qkv_hidden_sizes"))},
                               {{"axis", 2}}, three)
          : b.add_with_outputs("Split", {projected}, {{"axis", 2}, {"num_outputs", 3}}, three);
  inputs.resize(first_unsupported_input);
  Variable* past = op.optional_input("past");
  for (size_t part = 0; past && part < 2; ++part)
    inputs[past_input + part] = &b.add("Gather", {past, &b.scalar(part, DType::int64)});
  Variable* mask = op.optional_input("mask_index");
  if (mask && mask->type().has_rank(1)) {
    Variable& tokens = b.size_of(x, 1);
    mask = &mask_from_bounds(*mask, b.size_of(x, 0),
                             past ? b.add("Add", {&tokens, &b.size_of(*past, 3)}) : tokens, b);
  }
  inputs[padding_input] = mask;
  inputs[score_bias_input] = score_bias;
  Attributes shared;
  for (const char* name : {"num_heads", "mask_filter_value", "scale", "unidirectional"})
    shared.set(name, *attributes.find(name));
  const bool has_present = op.outputs().size() > 1 && op.outputs()[1];
  // ONNX Runtime, which may run an export of this, reads a past only if it writes a present.
  std::vector<Variable*> results =
      b.add_with_outputs(multi_head_attention, std::move(inputs), std::move(shared),
                         std::vector<bool>(has_present || past ? 3 : 1, true));
  Variable* present =
      has_present ? &b.concat({&b.unsqueeze(*results[1], {0}), &b.unsqueeze(*results[2], {0})}, 0) : nullptr;
  results.resize(op.outputs().size());
  if (results.size() > 1) results[1] = present;
  return results;
}

Replacement decompose_packed_attention(const Operator& op, Builder& b) {
  Variable* projected = &b.add("MatMul", {&op.input(0), &op.input(weights_input)});
  if (Variable* bias = op.optional_input(2)) projected = &b.add("Add", {projected, bias});
  return attend_to_projection(op, projected, op.optional_input(packed_bias_input), b);
}

// com.microsoft.QAttention, which projects in integers.

void infer_quantized_attention(Inference& in) {
  require_single(in, {in.def().input_index("input_scale"), in.def().input_index("input_zero_point")});
  infer_projecting_attention(in, in.def().input_index("past"));
}

Replacement decompose_quantized_attention(const Operator& op, Builder& b) {
  Variable& projected = b.add(
      "com.microsoft.MatMulIntegerToFloat",
      {&op.input(0), &op.input(weights_input), &op.input("input_scale"), &op.input("weight_scale"),
       op.optional_input("input_zero_point"), op.optional_input("weight_zero_point"), &op.input("bias")});
  return attend_to_projection(op, &projected, nullptr, b);
}

OpDef& with_shared_attributes(OpDef& op) {
  return op.required_attribute("num_heads", AttributeKind::integer)
      .real("mask_filter_value", -10000)
      .real("scale", 0)
      .integer("unidirectional", 0);
}

}  // namespace

Attention describe_multi_head_attention(const KernelCall& call) {
  const size_t heads = call.attributes.integer("num_heads");
  const TensorView& bias = call.inputs[bias_input];
  Attention a;
  size_t input = 0;
  size_t bias_start = 0;
  for (AttentionOperand* operand : {&a.queries, &a.keys, &a.values}) {
    const TensorView& tensor = call.inputs[input++];
    *operand = operand_of(tensor, heads);
    // Keys and values that come by head are those of an earlier run, and have their bias already.
    operand->is_copied = bias.present() && tensor.rank() == 3;
    if (operand->is_copied) operand->bias = static_cast<const float*>(bias.data) + bias_start;
    bias_start += heads * operand->size;
  }
  add_past_and_outputs(a, call, past_input);
  a.masks[0] = padding_mask_of(call.inputs[padding_input]);
  a.masks[0].penalty = call.attributes.real("mask_filter_value");
  a.masks[1] = mask_of(call.inputs[score_bias_input], ScoreMask::Kind::bias);
  a.zeroes_blind_queries = a.keys.capacity == 0;
  a.is_causal = call.attributes.flag("unidirectional") && a.queries.rows > 1;
  if (call.outputs[3].present()) a.score_stage = ScoreStage::masked;
  return a;
}

void define_multi_head_attention(OpDefs& ops) {
  with_shared_attributes(
      ops.emplace_back(multi_head_attention, "Attention on queries, keys and values plus a bias."))
      .input("query", head_dtypes)
      .rank(3)
      .input("key", Like{"query"})
      .rank(3, 4)
      .input("value", Like{"query"})
      .rank(3, 4)
      .input("bias", Like{"query"})
      .optional()
      .input("key_padding_mask", DType::int32)
      .optional()
      .rank(1, 3)
      .input("attention_bias", Like{"query"})
      .optional()
      .input("past_key", Like{"query"})
      .optional()
      .rank(4)
      .input("past_value", Like{"query"})
      .optional()
      .input("past_sequence_length", DType::int32)
      .optional()
      .input("cache_indirection", DType::int32)
      .optional()
      .output("output", Like{"query"})
      .output("present_key", Like{"query"})
      .optional()
      .output("present_value", Like{"query"})
      .optional()
      .output("qk", Like{"query"})
      .optional()
      .infer(infer_multi_head_attention)
      .reference(attention_reference<describe_multi_head_attention>);

  with_shared_attributes(
      ops.emplace_back("com.microsoft.Attention", "Projects the input and attends to itself."))
      .input("input", head_dtypes)
      .rank(3)
      .input("weights", Like{"input"})
      .rank(2)
      .input("bias", Like{"input"})
      .optional()
      .rank(1)
      .input("mask_index", DType::int32)
      .optional()
      .rank(1, 3)
      .input("past", Like{"input"})
      .optional()
      .rank(5)
      .input("attention_bias", Like{"input"})
      .optional()
      .input("past_sequence_length", DType::int32)
      .optional()
      .output("output", Like{"input"})
      .output("present", Like{"input"})
      .optional()
      .optional_attribute("qkv_hidden_sizes", AttributeKind::integers)
      .integer("do_rotary", 0)
      .integer("past_present_share_buffer", 0)
      .integer("rotary_embedding_dim", 0)
      .infer(infer_packed_attention)
      .decompose(decompose_packed_attention);

  with_shared_attributes(
      ops.emplace_back("com.microsoft.QAttention", "Attention on 8-bit input and weights."))
      .input("input", byte_dtypes)
      .rank(3)
      .input("weight", byte_dtypes)
      .rank(2)
      .input("bias", DType::float32 | DType::float16)
      .input("input_scale", Like{"bias"})
      .input("weight_scale", Like{"bias"})
      .input("mask_index", DType::int32)
      .optional()
      .rank(1, 3)
      .input("input_zero_point", Like{"input"})
      .optional()
      .input("weight_zero_point", Like{"weight"})
      .optional()
      .input("past", Like{"bias"})
      .optional()
      .rank(5)
      .output("output", Like{"bias"})
      .output("present", Like{"bias"})
      .optional()
      .integer("do_rotary", 0)
      .integer("past_present_share_buffer", 0)
      .infer(infer_quantized_attention)
      .decompose(decompose_quantized_attention);
}

}  // namespace firecrest
