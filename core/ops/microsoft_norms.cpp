// The normalisations that ONNX Runtime's optimisers write. Each opens up into standard operators.

#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

bool wants(const Operator& op, size_t output) { return output < op.outputs().size() && op.outputs()[output]; }

/// Those of the results that the operator has outputs for.
Replacement wanted_of(const Operator& op, std::vector<Variable*> results) {
  results.resize(op.outputs().size());
  for (size_t output = 0; output < results.size(); ++output) {
    if (!wants(op, output)) results[output] = nullptr;
  }
  return results;
}

Variable& plus(Variable& x, Variable* term, Builder& b) { return term ? b.add("Add", {&x, term}) : x; }

Attributes epsilon_of(const Operator& op) { return {{"epsilon", op.attributes().real("epsilon")}}; }

Variable& zeros(Variable& shape, DType dtype, Builder& b) {
  return b.add("Expand", {&b.scalar(0, dtype), &shape});
}

Variable& inverse_rms(const Operator& op, Variable& x, int64_t axis, Builder& b) {
  if (axis >= 0 && !x.shape())
    fail(ErrorCode::unsupported_model, {op.describe(), " needs a negative axis, or an input of known rank."});
  Ints axes;
  for (int64_t at = axis < 0 ? axis : axis - std::ssize(*x.shape()); at < 0; ++at) axes.push_back(at);
  Variable& wide = b.cast(x, DType::float32);
  Variable& mean = b.add("ReduceMean", {&b.add("Mul", {&wide, &wide}), &b.ints(axes)});
  Variable& epsilon = b.scalar(op.attributes().real("epsilon"), DType::float32);
  return b.add("Reciprocal", {&b.add("Sqrt", {&plus(mean, &epsilon, b)})});
}

void infer_simplified(Inference& in) {
  Dims shape = in.shape(0);
  in.set_shape(shape);
  std::fill(shape.begin() + resolve_axis(in.attributes().integer("axis"), shape.size()), shape.end(), 1);
  in.set_shape(std::move(shape), 1);
}

Replacement decompose_simplified(const Operator& op, Builder& b) {
  Variable& y = b.add("RMSNormalization", {&op.input(0), &op.input(1)}, op.attributes());
  return wanted_of(
      op, {&y, wants(op, 1) ? &inverse_rms(op, op.input(0), op.attributes().integer("axis"), b) : nullptr});
}

void infer_skip(Inference& in) {
  Dims shape = in.shape(0);
  require_broadcast_to("skip", in.shape(1), shape);
  for (const size_t output : {0, 3}) in.set_shape(shape, output);
  shape.back() = 1;
  for (const size_t output : {1, 2}) in.set_shape(shape, output);
}

/// The bias comes first, so that the product before can take it.
Variable& skip_sum(const Operator& op, Builder& b) {
  return plus(plus(op.input(0), op.optional_input("bias"), b), &op.input("skip"), b);
}

Replacement decompose_skip(const Operator& op, Builder& b) {
  Variable& sum = skip_sum(op, b);
  std::vector<Variable*> results =
      b.add_with_outputs("LayerNormalization", {&sum, &op.input("gamma"), op.optional_input("beta")},
                         epsilon_of(op), {true, wants(op, 1), wants(op, 2)});
  results.resize(4);
  results[3] = &sum;
  return wanted_of(op, std::move(results));
}

Replacement decompose_skip_simplified(const Operator& op, Builder& b) {
  Variable& sum = skip_sum(op, b);
  Variable& y = b.add("RMSNormalization", {&sum, &op.input("gamma")}, epsilon_of(op));
  Variable* inverse = wants(op, 1) || wants(op, 2) ? &inverse_rms(op, sum, -1, b) : nullptr;
  Variable* mean = wants(op, 1) ? &zeros(b.add("Shape", {inverse}), DType::float32, b) : nullptr;
  return wanted_of(op, {&y, mean, inverse, &sum});
}

void infer_embedding(Inference& in) {
  if (in.has(1) != in.has(4)) reject({"segment_ids and segment_embedding must be given together."});
  const Dims& ids = in.shape(0);
  for (const size_t output : {0, 2}) in.set_shape({ids[0], ids[1], in.shape(2)[1]}, output);
  in.set_shape({ids[0]}, 1);
}

Replacement decompose_embedding(const Operator& op, Builder& b) {
  Variable& ids = op.input("input_ids");
  Variable* positions = op.optional_input("position_ids");
  if (!positions) {
    positions = &b.add("Range", {&b.scalar(0, DType::int64), &b.squeeze(b.size_of(ids, 1), {0}),
                                 &b.scalar(1, DType::int64)});
  }
  const auto rows = [&](std::string_view table, Variable* indices) {
    return indices ? &b.add("Gather", {&op.input(table), indices}) : nullptr;
  };
  Variable& sum = plus(plus(*rows("word_embedding", &ids), rows("position_embedding", positions), b),
                       rows("segment_embedding", op.optional_input("segment_ids")), b);
  Variable& y = b.add("LayerNormalization", {&sum, &op.input("gamma"), &op.input("beta")}, epsilon_of(op));
  Variable* lengths = nullptr;
  if (Variable* mask = op.optional_input("mask"); mask && wants(op, 1)) {
    Variable& is_token = b.cast(b.add("Equal", {mask, &b.scalar(1, DType::int32)}), DType::int32);
    lengths = &b.add("ReduceSum", {&is_token, &b.ints({1})}, {{"keepdims", 0}});
  } else if (wants(op, 1)) {
    lengths = &zeros(b.size_of(ids, 0), DType::int32, b);
  }
  return wanted_of(op, {&y, lengths, &sum});
}

void infer_group_norm(Inference& in) {
  const int64_t activation = in.attributes().integer("activation");
  if (activation != 0 && activation != 1) reject({"activation must be 0 or 1, not ", activation, "."});
  for (size_t output = 0; output < in.output_count(); ++output) in.set_shape(in.shape(0), output);
}

Replacement decompose_group_norm(const Operator& op, Builder& b) {
  const bool is_channels_last = op.attributes().flag("channels_last");
  Variable* x = &op.input(0);
  if (Variable* skip = op.optional_input(3)) {
    if (!skip->shape()) fail(ErrorCode::unsupported_model, {op.describe(), " needs a skip of known rank."});
    if (skip->type().has_rank(2)) skip = &b.unsqueeze(*skip, is_channels_last ? Ints{1, 2} : Ints{2, 3});
    Variable* bias = op.optional_input("bias");
    x = &plus(plus(*x, bias && !is_channels_last ? &b.unsqueeze(*bias, {1, 2}) : bias, b), skip, b);
  }
  Variable* y = &b.add("GroupNormalization",
                       {is_channels_last ? &b.transpose(*x, to_channels_first(4)) : x,
                        &b.cast(op.input(1), x->dtype()), &b.cast(op.input(2), x->dtype())},
                       epsilon_of(op).set("num_groups", op.attributes().integer("groups")));
  if (op.attributes().flag("activation")) y = &b.add("Swish", {y});
  return wanted_of(op, {is_channels_last ? &b.transpose(*y, to_channels_last(4)) : y, x});
}

OpDef& with_vector(OpDef& op, std::string_view port) {
  return op.input(port, Like{op.inputs[0].name}).rank(1);
}

void describe_skip(OpDef& op, bool has_beta, OpDef::Decompose decompose) {
  with_vector(op.input("input", dtypes::floats).rank(2, 3).input("skip", Like{"input"}), "gamma");
  if (has_beta) with_vector(op, "beta").optional();
  with_vector(op, "bias").optional().output("output", Like{"input"});
  for (const char* port : {"mean", "inv_std_var"}) op.output(port, DType::float32).optional();
  op.output("input_skip_bias_sum", Like{"input"}).optional();
  op.real("epsilon", 1e-12F).infer(infer_skip).decompose(decompose);
}

void describe_group_norm(OpDef& op, bool has_skip) {
  op.input("X", dtypes::floats).rank(4).input("gamma", dtypes::floats).input("beta", Like{"gamma"});
  if (has_skip) with_vector(op.input("skip", Like{"X"}), "bias").optional();
  op.output("Y", Like{"X"});
  if (has_skip) op.output("S", Like{"X"}).optional();
  op.required_attribute("activation", AttributeKind::integer)
      .required_attribute("groups", AttributeKind::integer)
      .integer("channels_last", 1)
      .real("epsilon", 1e-5F)
      .infer(infer_group_norm)
      .decompose(decompose_group_norm);
}

}  // namespace

void define_microsoft_norms(OpDefs& ops) {
  for (const char* type : {"SimplifiedLayerNormalization", "com.microsoft.SimplifiedLayerNormalization"}) {
    ops.emplace_back(type, "ONNX Runtime's name for RMSNormalization.")
        .input("X", dtypes::floats)
        .rank(1, max_rank)
        .input("scale", dtypes::floats)
        .output("Y", Like{"scale"})
        .output("inv_std_var", DType::float32)
        .optional()
        .integer("axis", -1)
        .real("epsilon", 1e-5F)
        .integer("stash_type", 1)
        .infer(infer_simplified)
        .decompose(decompose_simplified);
  }

  describe_skip(
      ops.emplace_back("com.microsoft.SkipLayerNormalization", "LayerNormalization of input + skip + bias."),
      true, decompose_skip);
  describe_skip(ops.emplace_back("com.microsoft.SkipSimplifiedLayerNormalization",
                                 "RMSNormalization of input + skip + bias."),
                false, decompose_skip_simplified);

  ops.emplace_back("com.microsoft.EmbedLayerNormalization",
                   "LayerNormalization of the sum of BERT's embeddings.")
      .input("input_ids", DType::int32)
      .rank(2)
      .input("segment_ids", DType::int32)
      .optional()
      .input("word_embedding", dtypes::floats)
      .rank(2)
      .input("position_embedding", Like{"word_embedding"})
      .input("segment_embedding", Like{"word_embedding"})
      .optional()
      .input("gamma", Like{"word_embedding"})
      .input("beta", Like{"word_embedding"})
      .input("mask", DType::int32)
      .optional()
      .input("position_ids", DType::int32)
      .optional()
      .output("output", Like{"word_embedding"})
      .output("mask_index", DType::int32)
      .optional()
      .output("embedding_sum", Like{"word_embedding"})
      .optional()
      .real("epsilon", 1e-12F)
      .optional_attribute("mask_index_type", AttributeKind::integer)
      .infer(infer_embedding)
      .decompose(decompose_embedding);
}

void define_microsoft_group_norms(OpDefs& ops) {
  describe_group_norm(
      ops.emplace_back("com.microsoft.GroupNorm", "GroupNormalization, and then perhaps Swish."), false);
  describe_group_norm(ops.emplace_back("com.microsoft.SkipGroupNorm", "GroupNorm of X + skip + bias."), true);
}

}  // namespace firecrest
