#include "core/ops/attention_core.h"

#include <algorithm>
#include <cmath>

#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/rotary.h"

namespace firecrest {
namespace {

constexpr std::pair<std::string_view, const char*> appending_forms[] = {
    {"Attention", "AppendingAttention"},
    {"com.microsoft.GroupQueryAttention", "AppendingGroupQueryAttention"},
    {"com.microsoft.MultiHeadAttention", "AppendingMultiHeadAttention"},
};

constexpr std::pair<std::string_view, DescribeAttention> describers[] = {
    {"StridedAttention", describe_strided_attention},
    {"Attention", describe_attention},
    {"com.microsoft.GroupQueryAttention", describe_group_query_attention},
    {"com.microsoft.MultiHeadAttention", describe_multi_head_attention},
};

/// Where the past and the present have the batch, the heads, the tokens and the elements.
IntSpan cache_order(const OpDef& def) {
  static constexpr int64_t orders[][4] = {{0, 1, 2, 3}, {1, 2, 0, 3}};
  return orders[appends(def) ? 1 : 0];
}

Dims cache_shape(const Inference& in, const HeadDims& operand, Dim tokens) {
  return permute(Dims{operand.batch, operand.heads, tokens, operand.size},
                 invert_permutation(cache_order(in.def())));
}

void attend_query(const Attention& a, size_t sequence, size_t head, size_t query) {
  const size_t count = a.keys.capacity;
  const size_t key_head = head / a.group();
  const Attention::KeyRange range = a.visible_keys(sequence, query);
  const size_t begin = range.begin;
  const size_t end = range.end;
  const auto show = [&](ScoreStage stage, size_t key, double score) {
    if (a.score_stage == stage && key < a.scores.row_stride)
      a.scores.at(sequence, head, query)[key] = static_cast<float>(score);
  };
  // These operators' masks only add.
  std::vector<float> masks(count);
  a.apply_masks(sequence, head, query, 0, end, masks.data());
  const double sink = a.sinks ? a.sinks[head] : a.has_sink ? 0 : -INFINITY;
  double largest = std::max(sink, std::numeric_limits<double>::lowest());
  std::vector<double> scores(count);
  for (size_t key = 0; key < count; ++key) {
    const float* q = a.queries.ready.at(sequence, head, query);
    const float* k = a.keys.ready.at(sequence, key_head, key);
    double score = 0;
    for (size_t i = 0; i < a.keys.size; ++i) score += double{q[i]} * k[i];
    score *= a.scale;
    show(ScoreStage::products, key, score);
    if (a.softcap > 0) score = a.softcap * std::tanh(score / a.softcap);
    show(ScoreStage::capped, key, score);
    scores[key] = key >= begin && key < end ? score + masks[key] : -INFINITY;
    show(ScoreStage::masked, key, scores[key]);
    largest = std::max(largest, scores[key]);
  }
  double total = std::exp(sink - largest);
  for (double& score : scores) total += score = std::exp(score - largest);
  const double factor = a.gives_zeros(total) ? 0 : 1 / total;
  for (size_t key = 0; key < count; ++key) show(ScoreStage::weights, key, scores[key] * factor);
  for (size_t i = 0; i < a.values.size; ++i) {
    double sum = 0;
    for (size_t key = begin; key < end; ++key)
      sum += scores[key] * a.values.ready.at(sequence, key_head, key)[i];
    a.result.at(sequence, head, query)[i] = static_cast<float>(sum * factor);
  }
}

}  // namespace

const char* appending_form(std::string_view type) {
  const auto* form =
      std::ranges::find(appending_forms, type, &std::pair<std::string_view, const char*>::first);
  return form == std::end(appending_forms) ? nullptr : form->second;
}

DescribeAttention attention_describer(std::string_view type) {
  for (const auto& [plain, describe] : describers) {
    const char* appending = appending_form(plain);
    if (type == plain || (appending && type == appending)) return describe;
  }
  return nullptr;
}

void define_appending_attention(OpDefs& ops) {
  for (const auto& [plain, appending] : appending_forms) {
    OpDef twin = *std::ranges::find(ops, plain, &OpDef::type);
    twin.type = twin.name = appending;
    twin.description = "Its namesake, with the tokens as the first axis of the past and the present.";
    ops.push_back(twin.in_domain(firecrest_domain).since(1));
  }
}

void check_lengths(const Attention& a) {
  const int64_t capacity = a.keys.capacity;
  const int64_t limit = std::min(a.keys.capacity, a.key_limit);
  for (size_t sequence = 0; sequence < a.batch; ++sequence) {
    if (a.key_counts && (a.key_counts[sequence] < 0 || a.key_counts[sequence] > capacity))
      reject({"nonpad_kv_seqlen holds ", a.key_counts[sequence], ", but there are ", capacity, " keys."});
    if (!a.last_keys) continue;
    const int64_t last = a.last_keys[sequence];
    const int64_t past = a.past_of(sequence);
    if (last < -1 || last >= limit || past < 0 || past > static_cast<int64_t>(a.past_rows)) {
      reject({"seqlens_k holds ", last, ", which is not the index of the last key for ", a.keys.rows,
              " new tokens, a past of at most ", a.past_rows, " and a total of ", limit, "."});
    }
    for (size_t row = 0; a.keys.is_rotated && row < a.keys.rows; ++row)
      check_position(a.rotation, a.rotation.position(sequence, row, past));
  }
}

void attend_plainly(Attention a) {
  check_lengths(a);
  const Buffer scratch(a.place_operands(nullptr));
  a.place_operands(scratch.data());
  for (const AttentionOperand* operand : {&a.queries, &a.keys, &a.values}) {
    for (size_t item = 0; operand->is_copied && item < a.batch * operand->heads; ++item)
      a.make_ready(*operand, item / operand->heads, item % operand->heads);
  }
  const size_t rows = a.queries.rows;
  for (size_t item = 0; item < a.batch * a.queries.heads * rows; ++item)
    attend_query(a, item / rows / a.queries.heads, item / rows % a.queries.heads, item % rows);
}

AttentionOperand operand_of(const TensorView& tensor, size_t heads) {
  AttentionOperand operand;
  operand.heads = tensor.rank() == 4 ? tensor.shape[1] : heads;
  operand.size = tensor.rank() == 4 ? tensor.shape[3] : tensor.shape[2] / heads;
  operand.rows = operand.capacity = tensor.shape[tensor.rank() - 2];
  operand.given = head_rows(tensor, operand.size);
  return operand;
}

void add_past_and_outputs(Attention& a, const KernelCall& call, size_t past_input) {
  a.batch = call.inputs[0].shape[0];
  a.result = head_rows(call.outputs[0], a.values.size);
  a.scores = head_rows(call.outputs[3], 0);
  a.scale = call.attributes.real("scale");
  if (a.scale == 0) a.scale = 1 / std::sqrt(static_cast<float>(a.keys.size));
  for (const size_t index : {0, 1}) {
    AttentionOperand& operand = index == 0 ? a.keys : a.values;
    const TensorView& past = call.inputs[past_input + index];
    const TensorView& present = call.outputs[1 + index];
    const IntSpan order = cache_order(call.def);
    if (past.present()) {
      a.past_rows = past.shape[order[2]];
      operand.past = strided_rows(past, order);
    }
    if (present.present()) operand.ready = strided_rows(present, order);
    operand.capacity = a.past_rows + operand.rows;
    operand.is_output = present.present();
    operand.is_copied |= operand.is_output || past.present();
  }
}

ScoreMask mask_of(const TensorView& tensor, ScoreMask::Kind kind) {
  ScoreMask mask{tensor.present() ? kind : ScoreMask::Kind::none, tensor.data};
  size_t stride = 1;
  for (size_t back = 1; back <= tensor.rank(); ++back) {
    const size_t size = tensor.shape[tensor.rank() - back];
    mask.strides[4 - back] = size == 1 ? 0 : stride;
    stride *= size;
  }
  return mask;
}

Dim AttentionDims::check(const Inference& in, size_t past_input) {
  keys.size = unify(queries.size, keys.size, "The head sizes of the queries and the keys");
  require_shape("The keys, by head,", keys.heads_first(),
                {queries.batch, keys.heads, keys.tokens, keys.size});
  require_shape("The values, by head,", values.heads_first(),
                {queries.batch, keys.heads, keys.tokens, values.size});
  if (keys.heads == 0 || never_equal(floor_div(queries.heads, keys.heads) * keys.heads, queries.heads)) {
    reject({"The ", queries.heads.to_string(), " heads of the queries cannot share ", keys.heads.to_string(),
            " heads of keys."});
  }
  if (in.has(past_input) != in.has(past_input + 1))
    reject({"past_key and past_value must be given together."});
  if (!in.has(past_input)) return 0;
  const Dim length = in.shape(past_input)[cache_order(in.def())[2]];
  require_shape("past_key", in.shape(past_input), cache_shape(in, keys, length));
  require_shape("past_value", in.shape(past_input + 1), cache_shape(in, values, length));
  return length;
}

void AttentionDims::set_outputs(Inference& in, Dim present_length) const {
  const HeadDims result{queries.batch, queries.heads, queries.tokens, values.size};
  in.set_shape(in.shape(0).size() == 4 ? result.heads_first() : result.tokens_first());
  in.set_shape(cache_shape(in, keys, present_length), 1);
  in.set_shape(cache_shape(in, values, present_length), 2);
  if (in.wants(3)) in.set_shape(scores(present_length), 3);
}

void refuse_inputs_from(const Inference& in, size_t first) {
  for (size_t input = first; input < in.input_count(); ++input) {
    if (in.has(input))
      fail(ErrorCode::unsupported_model,
           {"The input \"", in.def().inputs[input].name, "\" is not supported."});
  }
}

}  // namespace firecrest
