// The activations that ONNX Runtime's optimisers write. Each opens up into standard operators.

#include "core/graph/inference.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/same_shape.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

Variable& with_bias(const Operator& op, Builder& b) {
  Variable* bias = op.optional_input(1);
  return bias ? b.add("Add", {&op.input(0), bias}) : op.input(0);
}

Replacement gelu(const Operator& op, Builder& b) { return b.add("Gelu", {&with_bias(op, b)}); }

Replacement fast_gelu(const Operator& op, Builder& b) {
  return b.add("Gelu", {&with_bias(op, b)}, {{"approximate", "tanh"}});
}

Replacement quick_gelu(const Operator& op, Builder& b) {
  return b.add("Swish", {&op.input(0)}, op.attributes());
}

Replacement bias_add(const Operator& op, Builder& b) {
  return b.add("Add", {&with_bias(op, b), &op.input(2)});
}

void infer_split_gelu(Inference& in) {
  Dims shape = in.shape(0);
  const Dim half = floor_div(shape.back(), 2);
  unify(2 * half, shape.back(), "Two halves of the last axis and the whole of it");
  shape.back() = half;
  in.set_shape(std::move(shape));
}

Replacement split_gelu(const Operator& op, Builder& b) {
  const std::vector<Variable*> halves =
      b.add_with_outputs("Split", {&with_bias(op, b)}, {{"axis", -1}, {"num_outputs", 2}}, {true, true});
  return b.add("Mul", {halves[0], &b.add("Gelu", {halves[1]})});
}

// Each row of the bias serves a run of the data's rows, or else the whole bias is repeated.
Replacement bias_softmax(const Operator& op, Builder& b) {
  const bool serves_runs = op.attributes().flag("is_inner_broadcast");
  Variable& rows = b.add("Flatten", {&op.input(0)}, {{"axis", op.attributes().integer("axis")}});
  const auto reshaped = [&](Variable& value, std::vector<Variable*> sizes) {
    sizes.push_back(&b.size_of(rows, 1));
    return &b.add("Reshape", {&value, &b.concat(std::move(sizes), 0)});
  };
  Variable* rest = &b.ints({-1});
  Variable* bias = reshaped(op.input(1), {rest});
  Variable* count = &b.size_of(*bias, 0);
  Variable& sum = b.add("Add", {reshaped(rows, {serves_runs ? count : rest, serves_runs ? rest : count}),
                                &b.unsqueeze(*bias, {serves_runs ? 1 : 0})});
  return b.add("Reshape", {&b.add("Softmax", {&sum}), &b.add("Shape", {&op.input(0)})});
}

OpDef& activation(OpDefs& ops, std::string_view type, std::string_view description,
                  std::initializer_list<std::string_view> inputs, OpDef::Decompose decompose) {
  OpDef& op = ops.emplace_back(type, description).input("X", dtypes::floats);
  for (const std::string_view input : inputs) op.input(input, Like{"X"});
  return op.infer(infer_same_shape).decompose(decompose);
}

/// Last, since `optional` and `rank` modify the latest port.
void add_outputs(std::span<OpDef> ops) {
  for (OpDef& op : ops) op.output("Y", Like{"X"});
}

}  // namespace

void define_microsoft_activations(OpDefs& ops) {
  const size_t first = ops.size();
  activation(ops, "com.microsoft.Gelu", "Gelu.", {}, gelu);
  activation(ops, "com.microsoft.BiasGelu", "Gelu(X + bias).", {"bias"}, gelu).rank(1);
  activation(ops, "com.microsoft.FastGelu", "Gelu(X + bias), approximated by tanh.", {"bias"}, fast_gelu)
      .optional()
      .rank(1);
  activation(ops, "com.microsoft.QuickGelu", "X * Sigmoid(alpha * X).", {}, quick_gelu).real("alpha", 1.702F);
  add_outputs(std::span(ops).subspan(first));
}

void define_rare_microsoft_activations(OpDefs& ops) {
  const size_t first = ops.size();
  activation(ops, "com.microsoft.BiasAdd", "X + bias + skip.", {"bias", "skip"}, bias_add);
  activation(ops, "com.microsoft.BiasSplitGelu", "The first half of X + bias times Gelu of the second.", {},
             split_gelu)
      .rank(1, max_rank)
      .input("bias", Like{"X"})
      .rank(1)
      .infer(infer_split_gelu);
  activation(ops, "com.microsoft.BiasSoftmax", "Softmax of X + bias over the axes from `axis` on.", {"bias"},
             bias_softmax)
      .integer("axis", 1)
      .required_attribute("is_inner_broadcast", AttributeKind::integer);
  add_outputs(std::span(ops).subspan(first));
}

}  // namespace firecrest
