// Operators that have a kernel, and are spelled in simpler ones only to be differentiated.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/gradients/rules.h"
#include "core/passes/rules.h"

namespace firecrest::gradients {
namespace {

/// An operator's inputs, with 16-bit floats as float32.
struct Inputs {
  const Operator& op;
  Builder& b;

  Value operator[](std::string_view port) const { return Value(b, op.optional_input(port)).widened(); }

  /// The values as the operator's outputs.
  Replacement give(Operands results) const {
    Replacement replacement;
    for (const Variable* output : op.outputs()) {
      const size_t index = replacement.outputs.size();
      if (output && index >= results.size())
        refuse(concat({"where its output \"", op.def().output_port(index).name, "\" is there"}));
      replacement.outputs.push_back(output ? results.begin()[index].cast(output->dtype()).get() : nullptr);
    }
    return replacement;
  }
};

Replacement response_normalization(const Operator& op, Builder& b) {
  const Inputs in{op, b};
  const Attributes& attributes = op.attributes();
  const int64_t size = attributes.integer("size");
  const Value x = in["X"];
  const Value planes = list({x.size(0), x.ints({1}), x.size(1), node("ReduceProd", {x.sizes(2)})});
  const Value mean = node("AveragePool", {(x * x).reshape(planes)},
                          {{"kernel_shape", Ints{size, 1}},
                           {"pads", Ints{(size - 1) / 2, 0, size / 2, 0}},
                           {"count_include_pad", int64_t{1}}});
  const Value base = mean.reshape_like(x) * attributes.real("alpha") + attributes.real("bias");
  return in.give({x * node("Pow", {base, -attributes.real("beta")})});
}

Replacement negative_log_likelihood(const Operator& op, Builder& b) {
  const Inputs in{op, b};
  const Attributes& attributes = op.attributes();
  const Value scores = in["scores"];
  Value labels = in["labels"].cast(DType::int64);
  const Value is_ignored = attributes.has("ignore_index")
                               ? equal(labels, labels.ints({attributes.integer("ignore_index")}))
                               : labels.scalar(0, DType::boolean);
  // A negative label stays out of range, where Gather would count it from the end.
  labels = where(is_ignored, 0, where(labels < 0, labels - scores.size(1), labels));
  const Value picked = node("GatherElements", {scores, labels.unsqueeze(1)}, "axis", 1).reshape_like(labels);
  const Value weights =
      in["weights"] ? node("Gather", {in["weights"], labels}) : filled(labels.sizes(), 1, scores->dtype());
  const Value losses = where(is_ignored, 0, -(picked * weights));
  const std::string& reduction = attributes.text("reduction");
  if (reduction == "none") return in.give({losses});
  const auto total = [](const Value& x) { return node("ReduceSum", {x}, "keepdims", 0); };
  return in.give({reduction == "sum" ? total(losses) : total(losses) / total(where(is_ignored, 0, weights))});
}

/// What the attention operators share. Operands are [batch, heads, tokens, size].
class Heads {
 public:
  /// `heads` is read only at rank 3.
  static Value of(const Value& x, int64_t heads) {
    if (x.rank() == 4) return x;
    return x.reshape(list({x.sizes(0, 2), x.ints({heads}), x.size(2) / static_cast<double>(heads)}))
        .swap_axes(1, 2);
  }

  Heads(const Inputs& in, const Value& queries, const Value& new_keys, const Value& new_values)
      : queries(queries),
        keys(after(in["past_key"], new_keys)),
        values(after(in["past_value"], new_values)),
        key_numbers(range(keys.size(2))),
        in_(in) {}

  Value scores() const {
    const float scale = in_.op.attributes().real("scale");
    const Value scaled =
        scale != 0 ? queries * scale : queries / node("Sqrt", {queries.size(3).cast(DType::float32)});
    return node("MatMul", {scaled, shared(keys).swap_axes(2, 3)});
  }

  /// Hides from each query the keys past its own, where the first query has the key `first`.
  Value causal_bias(const Value& first) const {
    return hiding_unless(key_numbers <= range(queries.size(2)).unsqueeze(1) + first);
  }

  static Value hiding_unless(const Value& is_seen, double penalty = -HUGE_VAL) {
    return where(is_seen, is_seen.scalar(0, DType::float32), penalty);
  }

  Value weigh(const Value& scores) const {
    return node("MatMul", {node("Softmax", {scores}), shared(values)});
  }

  Replacement give(Value result) const {
    if (in_.op.input(0).type().has_rank(3))
      result = result.swap_axes(1, 2).reshape(
          list({queries.size(0), queries.size(2), queries.size(1) * values.size(3)}));
    return in_.give({result, keys, values});
  }

  Value queries;
  Value keys;
  Value values;
  Value key_numbers;

 private:
  static Value after(const Value& past, const Value& x) {
    return past ? node("Concat", {past, x}, "axis", 2) : x;
  }

  /// With each head repeated for the consecutive heads of the queries that share it.
  Value shared(const Value& x) const {
    if (x.dims()[1] == queries.dims()[1]) return x;
    const Value groups = list({x.sizes(0, 2), queries.size(1) / x.size(1), x.sizes(2)});
    return node("Expand", {x.unsqueeze(2), groups}).reshape(list({x.size(0), queries.size(1), x.sizes(2)}));
  }

  const Inputs& in_;
};

Replacement attention(const Operator& op, Builder& b) {
  const Inputs in{op, b};
  const Attributes& attributes = op.attributes();
  const int64_t key_heads = attributes.integer("kv_num_heads");
  const Value new_keys = Heads::of(in["K"], key_heads);
  const Heads heads(in, Heads::of(in["Q"], attributes.integer("q_num_heads")), new_keys,
                    Heads::of(in["V"], key_heads));
  const Value key_count = heads.keys.size(2);
  Value scores = heads.scores();
  if (const float cap = attributes.real("softcap"); cap > 0) scores = node("Tanh", {scores / cap}) * cap;

  Value bias;
  const auto add = [&](const Value& more) { bias = bias ? bias + more : more; };
  if (Value mask = in["attn_mask"]) {
    mask = mask->dtype() == DType::boolean ? Heads::hiding_unless(mask)
                                           : where(equal(mask, -FLT_MAX), -HUGE_VAL, mask);
    // Keys past the end of the mask are hidden.
    add(mask.rank() == 0 ? mask.unsqueeze(0)
                         : node("Pad", {mask, list({mask.ints({0}), key_count - mask.size(-1)}), -HUGE_VAL,
                                        mask.ints({-1})}));
  }
  Value first = key_count - new_keys.size(2);
  if (const Value counts = in["nonpad_kv_seqlen"]) {
    const Value ends = counts.reshape(counts.ints({-1, 1, 1, 1}));
    add(Heads::hiding_unless(heads.key_numbers < ends));
    first = ends - heads.queries.size(2);
  }
  if (attributes.flag("is_causal")) add(heads.causal_bias(first));
  // Any longer window sees every key, and would wrap.
  const auto reach = [&](std::string_view side) {
    return static_cast<double>(std::min<int64_t>(attributes.integer(side), 1 << 30));
  };
  if (const double right = reach("right_window_size"); right >= 0) add(heads.causal_bias(first + right));
  if (const double left = reach("left_window_size"); left >= 0) {
    const Value own = range(heads.queries.size(2)).unsqueeze(1) + first;
    add(Heads::hiding_unless(own <= heads.key_numbers + left));
  }
  if (!bias) return heads.give(heads.weigh(scores));
  // A query that sees no key gives zeros.
  const Value is_blind = equal(reduce("ReduceMax", bias, {-1}), -HUGE_VAL);
  return heads.give(where(is_blind, 0, heads.weigh(scores + where(is_blind, 0, bias))));
}

Replacement multi_head_attention(const Operator& op, Builder& b) {
  const Inputs in{op, b};
  const Attributes& attributes = op.attributes();
  const int64_t count = attributes.integer("num_heads");
  const Value width = in["query"].size(2);
  const auto operand = [&](std::string_view port, double position) {
    Value x = in[port];
    // Keys and values that come by head have their bias already.
    if (in["bias"] && x.rank() == 3)
      x = x + node("Slice", {in["bias"], width * position, width * position + x.size(2)});
    return Heads::of(x, count);
  };
  const Heads heads(in, operand("query", 0), operand("key", 1), operand("value", 2));
  Value scores = heads.scores();
  if (Value mask = in["key_padding_mask"]) {
    if (mask.rank() == 1) {
      const Value lengths = node("Slice", {mask, mask.ints({0}), heads.queries.size(0)});
      mask = heads.key_numbers < lengths.cast(DType::int64).unsqueeze(1);
    } else {
      mask = mask > 0;
    }
    while (mask.rank() < 4) mask = mask.unsqueeze(1);
    scores = scores + Heads::hiding_unless(mask, attributes.real("mask_filter_value"));
  }
  if (in["attention_bias"]) scores = scores + in["attention_bias"];
  if (attributes.flag("unidirectional"))
    scores = scores + heads.causal_bias(heads.keys.size(2) - heads.queries.size(2));
  return heads.give(heads.weigh(scores));
}

constexpr std::pair<std::string_view, OpDef::Decompose> decompositions[] = {
    {"Einsum", rules::expand_einsum},
    {"LRN", response_normalization},
    {"NegativeLogLikelihoodLoss", negative_log_likelihood},
    {"Attention", attention},
    {"com.microsoft.MultiHeadAttention", multi_head_attention},
};

}  // namespace

OpDef::Decompose find_decomposition(const OpDef& def) {
  for (const auto& [type, decompose] : decompositions) {
    if (type == def.type) return decompose;
  }
  return def.decomposition;
}

}  // namespace firecrest::gradients
