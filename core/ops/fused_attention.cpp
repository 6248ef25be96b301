// What the rules make of attention and rotary embeddings that are spelled out. Like the operators that they
// stand for, these broadcast every operand.

#include <algorithm>
#include <utility>

#include "core/ops/attention_core.h"
#include "core/ops/builder.h"
#include "core/ops/elementwise.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

enum Input : uint8_t { queries_input, keys_input, values_input, first_mask_input };

/// For the three operands and the result.
constexpr std::string_view order_names[] = {"q_order", "k_order", "v_order", "y_order"};

/// Which of the tensor's axes are the batch, the heads, the tokens and the elements.
const Ints& order_of(const Attributes& attributes, size_t port) {
  const Ints& order = attributes.ints(order_names[port]);
  if (order.size() != 4 || order[3] != 3 || !std::ranges::is_permutation(order, Ints{0, 1, 2, 3}))
    reject({order_names[port], " must be a permutation of four axes that leaves the last alone."});
  return order;
}

void infer_strided_attention(Inference& in) {
  const int64_t repeats = head_count(in.attributes(), "repeats");
  const auto by_head = [&](size_t input) {
    Dims shape = permute(in.shape(input), order_of(in.attributes(), input));
    if (input != queries_input) shape[1] = shape[1] * repeats;
    return shape;
  };
  const Dims q = by_head(queries_input);
  const Dims k = by_head(keys_input);
  const Dims v = by_head(values_input);
  unify(q[3], k[3], "The head sizes of the queries and the keys");
  Dims scores = broadcast_shapes(Dims{q[0], q[1], q[2], 1}, Dims{k[0], k[1], 1, k[2]});
  for (size_t mask = first_mask_input; mask < in.input_count(); ++mask) {
    if (in.has(mask)) scores = broadcast_shapes(scores, in.shape(mask));
  }
  unify(std::exchange(scores[3], 1), v[2], "The numbers of scores and of values");
  in.set_shape(permute(broadcast_shapes(scores, Dims{v[0], v[1], 1, v[3]}),
                       invert_permutation(order_of(in.attributes(), 3))));
}

Replacement decompose_strided_attention(const Operator& op, Builder& b) {
  const Attributes& attributes = op.attributes();
  const auto by_head = [&](size_t input) -> Variable& {
    Variable& operand = b.transpose(op.input(input), order_of(attributes, input));
    if (input == queries_input || attributes.integer("repeats") == 1) return operand;
    Variable& repeats = b.ints({attributes.integer("repeats")});
    Variable& heads = b.add("Mul", {&b.size_of(operand, 1), &repeats});
    Variable& sizes =
        b.concat({&b.size_of(operand, 0), &heads, &b.size_of(operand, 2), &b.size_of(operand, 3)}, 0);
    Variable& tiles = b.concat({&b.ints({1, 1}), &repeats, &b.ints({1, 1})}, 0);
    return b.add("Reshape", {&b.add("Tile", {&b.unsqueeze(operand, {2}), &tiles}), &sizes},
                 {{"allowzero", int64_t{1}}});
  };
  const auto number = [&](std::string_view name) { return &b.scalar(attributes.real(name), DType::float32); };
  Variable* scores =
      &b.add("MatMul", {&by_head(queries_input), &b.transpose(by_head(keys_input), {0, 1, 3, 2})});
  scores = &b.add("Mul", {scores, number("scale")});
  for (Variable* mask : op.inputs().subspan(first_mask_input)) {
    if (!mask) continue;
    std::vector<Variable*> choices = {mask, scores, number("fill")};
    if (attributes.flag("fills_where_set")) std::swap(choices[1], choices[2]);
    scores = mask->dtype() == DType::boolean ? &b.add("Where", choices) : &b.add("Add", {scores, mask});
  }
  Variable* weights = &b.add("Softmax", {scores});
  if (attributes.flag("zeroes_nan"))
    weights = &b.add("Where", {&b.add("IsNaN", {weights}), &b.scalar(0, DType::float32), weights});
  return b.transpose(b.add("MatMul", {weights, &by_head(values_input)}),
                     invert_permutation(order_of(attributes, 3)));
}

void infer_rotate_halves(Inference& in) {
  const Dim size = in.shape(0).back();
  for (const size_t table : {1, 2})
    unify(size, in.shape(table).back(), "The last sizes of X and of the tables");
  unify(floor_div(size, 2) * 2, size, "Two halves of X's last axis and the whole");
  infer_broadcast(in);
}

Replacement decompose_rotate_halves(const Operator& op, Builder& b) {
  Variable& x = op.input(0);
  const std::vector<Variable*> halves =
      b.add_with_outputs("Split", {&x}, {{"axis", int64_t{3}}, {"num_outputs", int64_t{2}}}, {true, true});
  Variable& turned = b.concat({&b.add("Neg", {halves[1]}), halves[0]}, 3);
  return b.add("Add", {&b.add("Mul", {&x, &op.input(1)}), &b.add("Mul", {&turned, &op.input(2)})});
}

}  // namespace

Attention describe_strided_attention(const KernelCall& call) {
  const Attributes& attributes = call.attributes;
  const auto size_of = [&](size_t port, size_t axis) -> size_t {
    return (port < 3 ? call.inputs[port] : call.outputs[0]).shape[attributes.ints(order_names[port])[axis]];
  };
  Attention a;
  a.batch = size_of(3, 0);
  a.result = strided_rows(call.outputs[0], attributes.ints(order_names[3]));
  const size_t heads = size_of(3, 1);
  const bool shares_one_head = size_of(keys_input, 1) == 1 && size_of(values_input, 1) == 1;
  size_t input = 0;
  for (AttentionOperand* operand : {&a.queries, &a.keys, &a.values}) {
    const bool is_query = input == queries_input;
    operand->heads = is_query ? heads : shares_one_head ? 1 : heads / attributes.integer("repeats");
    operand->size = size_of(input, 3);
    operand->rows = operand->capacity = size_of(is_query ? 3 : values_input, 2);
    operand->given = strided_rows(call.inputs[input], attributes.ints(order_names[input]));
    ++input;
  }
  for (ScoreMask& mask : a.masks) {
    using enum ScoreMask::Kind;
    const TensorView& tensor = call.inputs[input++];
    const ScoreMask::Kind filling = attributes.flag("fills_where_set") ? fill_where_set : fill_where_clear;
    mask = mask_of(tensor, tensor.dtype == DType::boolean ? filling : bias);
    mask.penalty = attributes.real("fill");
  }
  a.scale = attributes.real("scale");
  a.zeroes_blind_queries = false;
  // A sum over no keys is zero.
  a.zeroes_nan_weights = attributes.flag("zeroes_nan") || a.keys.rows == 0;
  return a;
}

void define_fused_attention(OpDefs& ops) {
  OpDef& attention =
      ops.emplace_back(
             "StridedAttention",
             "Softmax(Q * K' * scale, masked) * V, on operands whose first three axes are in any order.")
          .in_domain(firecrest_domain);
  for (const char* port : {"Q", "K", "V"}) attention.input(port, DType::float32).rank(4);
  for (const char* port : {"first_mask", "second_mask"})
    attention.input(port, DType::float32 | DType::boolean).optional().rank(0, 4);
  for (const std::string_view name : order_names) attention.required_attribute(name, AttributeKind::integers);
  attention.output("Y", Like{"Q"})
      .real("scale", 1)
      .integer("repeats", 1)
      .real("fill", 0)
      .integer("fills_where_set", 0)
      .integer("zeroes_nan", 0)
      .infer(infer_strided_attention)
      .decompose(decompose_strided_attention);

  OpDef& rotation = ops.emplace_back("RotateHalves", "X * cos + Concat(-second half of X, first half) * sin.")
                        .in_domain(firecrest_domain);
  for (const char* port : {"X", "cos", "sin"}) rotation.input(port, DType::float32).rank(4);
  rotation.output("Y", Like{"X"}).infer(infer_rotate_halves).decompose(decompose_rotate_halves);
}

}  // namespace firecrest
