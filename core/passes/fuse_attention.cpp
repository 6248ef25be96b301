// Finds attention and rotary embeddings in the spellings that exporters emit.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

const Operator* sole_producer(const Variable& value, std::string_view type) {
  return is_read_once(value) ? value.producer_if(type) : nullptr;
}

/// What a Mul or Div by a constant scales, with that constant taken into `scale`. Null for anything else.
Variable* before_scaling(const Variable& value, double& scale) {
  const Operator* op = value.producer();
  if (!op || (!op->is("Mul") && !op->is("Div"))) return nullptr;
  for (size_t side = 0; side < (op->is("Mul") ? 2 : 1); ++side) {
    const std::optional<double> number = scalar_beside(op->input(1 - side), op->input(side));
    if (!number || !op->input(side).shape()) continue;
    const double total = op->is("Mul") ? scale * *number : scale / *number;
    if (!std::isnormal(static_cast<float>(total))) continue;
    scale = total;
    return &op->input(side);
  }
  return nullptr;
}

Ints swapping_last_axes(size_t rank) {
  Ints order = leading_axes(rank);
  std::swap(order[rank - 2], order[rank - 1]);
  return order;
}

/// What a Transpose reads, with its permutation taken into `order`. The dynamo exporter swaps the last two
/// axes between two Reshapes.
Variable* before_transposing(const Variable& value, Ints& order) {
  const Operator* reshape = value.producer_if("Reshape");
  const Operator* transpose = (reshape ? reshape->input(0) : value).producer_if("Transpose");
  if (!transpose || !transpose->input(0).shape()) return nullptr;
  Variable* source = &transpose->input(0);
  Ints permutation = permutation_of(*transpose);
  if (reshape) {
    const Operator* flattening = source->producer_if("Reshape");
    if (!flattening || permutation != Ints{0, 2, 1}) return nullptr;
    const DimSpan matrix = DimSpan(*source->shape()).last(2);
    source = &flattening->input(0);
    permutation = swapping_last_axes(order.size());
    if (!source->type().has_rank(order.size()) || permute(*source->shape(), permutation) != value.shape() ||
        !std::ranges::equal(DimSpan(*source->shape()).last(2), matrix))
      return nullptr;
  }
  order = permute(permutation, order);
  return source;
}

/// The heads, where `value` repeats each of them a fixed number of times, as grouped-query attention does.
Variable* before_repeating(const Variable& value, int64_t& repeats) {
  const Operator* reshape = value.producer_if("Reshape");
  const Operator* expand = reshape ? reshape->input(0).producer_if("Expand") : nullptr;
  const Operator* view = expand ? expand->input(0).producer() : nullptr;
  if (!view || !view->def().is_view || !view->input(0).type().has_rank(4) ||
      !expand->output().type().has_rank(5))
    return nullptr;
  const Dims& s = *view->input(0).shape();
  const Dim count = (*expand->output().shape())[2];
  if (!count.is_static() || count.value() < 1 || count.value() > INT16_MAX ||
      view->output().shape() != Dims{s[0], s[1], 1, s[2], s[3]} ||
      expand->output().shape() != Dims{s[0], s[1], count, s[2], s[3]} ||
      value.shape() != Dims{s[0], s[1] * count, s[2], s[3]})
    return nullptr;
  repeats = count.value();
  return &view->input(0);
}

/// An operand as it is stored. `order` lists its axes of the batch, the heads, the tokens and the elements.
struct Operand {
  Variable* value;
  Ints order;
  double scale = 1;
  int64_t repeats = 1;

  bool has_rows() const { return order.back() + 1 == std::ssize(order); }

  /// Goes back as far as the elements of a token are still neighbours.
  Operand traced(bool takes_scales, bool takes_repeats) const {
    Operand best = *this;
    for (Operand at = *this; at.value;) {
      if (at.has_rows() || !best.has_rows()) best = at;
      Variable* earlier = before_transposing(*at.value, at.order);
      if (!earlier && takes_scales) earlier = before_scaling(*at.value, at.scale);
      if (!earlier && takes_repeats && at.repeats == 1 && at.order == leading_axes(4))
        earlier = before_repeating(*at.value, at.repeats);
      at.value = earlier;
    }
    return best;
  }

  /// Gives it rows, and rank 4 by a batch of one.
  void complete(Builder& b) {
    if (!has_rows()) value = &b.transpose(*value, std::exchange(order, leading_axes(order.size())));
    if (order.size() == 4) return;
    value = &b.unsqueeze(*value, {0});
    order = {0, order[0] + 1, order[1] + 1, 3};
  }
};

/// The way from a product to a Softmax.
struct Scores {
  const Operator* product = nullptr;
  double scale = 1;
  /// The last first.
  std::vector<Variable*> masks;
  std::optional<double> fill;
  bool fills_where_set = false;
};

std::optional<Scores> match_scores(const Variable& value, Scores later) {
  if (!is_read_once(value) || !value.producer()) return std::nullopt;
  const Operator& op = *value.producer();
  const bool takes_mask = later.masks.size() < 2;
  if (takes_mask && op.is("Where") && !later.fill) {
    for (const size_t side : {1, 2}) {
      Scores masked = later;
      masked.masks.push_back(&op.input(0));
      masked.fill = scalar_beside(op.input(3 - side), op.input(side));
      masked.fills_where_set = side == 2;
      if (masked.fill) return match_scores(op.input(side), std::move(masked));
    }
  }
  for (const auto& [scores, mask] : either_order(takes_mask ? &op : nullptr, "Add")) {
    Scores masked = later;
    masked.masks.push_back(mask);
    if (std::optional<Scores> match = match_scores(*scores, std::move(masked))) return match;
  }
  const Variable* product = &value;
  while (const Variable* earlier = is_read_once(*product) ? before_scaling(*product, later.scale) : nullptr)
    product = earlier;
  later.product = sole_producer(*product, "MatMul");
  return later.product ? std::optional(std::move(later)) : std::nullopt;
}

/// The Softmax in Where(IsNaN(p), 0, p), which is how PyTorch treats a query that sees no key.
const Operator* softmax_without_nan(const Variable& value) {
  const Operator* where = sole_producer(value, "Where");
  const Operator* test = where ? sole_producer(where->input(0), "IsNaN") : nullptr;
  if (!test) return nullptr;
  const Variable& weights = where->input(2);
  const bool matches = &test->input(0) == &weights && weights.users().size() == 2 &&
                       !weights.is_graph_output() && scalar_beside(where->input(1), weights) == 0.0;
  return matches ? weights.producer_if("Softmax") : nullptr;
}

/// The tensor of which `value` is the first or the second half, along the last of four axes.
Variable* whole_of(const Variable& value, size_t half) {
  const Operator* cut = value.producer();
  if (!cut || cut->inputs().empty() || !cut->input(0).type().has_rank(4) || !value.shape()) return nullptr;
  Dims whole = *value.shape();
  if (whole.size() != 4 || !whole[3].is_static()) return nullptr;
  const int64_t start = half * whole[3].value();
  whole[3] = whole[3] * 2;
  if (cut->input(0).shape() != whole) return nullptr;
  if (cut->is("Split"))
    return cut->outputs().size() == 2 && cut->outputs()[half] == &value ? &cut->input(0) : nullptr;
  if (!cut->is("Slice")) return nullptr;
  const std::optional<Ints> axes = known_ints(cut->optional_input("axes"));
  const bool matches = (axes == Ints{3} || axes == Ints{-1}) &&
                       known_ints(&cut->input("starts")) == Ints{start} &&
                       known_ints(cut->optional_input("steps"), {1}) == Ints{1};
  return matches ? &cut->input(0) : nullptr;
}

/// The x in Concat(-second half of x, first half of x).
Variable* before_turning(const Variable& value) {
  const Operator* concat = sole_producer(value, "Concat");
  if (!concat || concat->inputs().size() != 2 || !value.type().has_rank(4) ||
      resolve_axis(concat->attributes().integer("axis"), 4) != 3)
    return nullptr;
  const Operator* negation = concat->input(0).producer_if("Neg");
  Variable* whole = whole_of(concat->input(1), 0);
  return negation && whole_of(negation->input(0), 1) == whole ? whole : nullptr;
}

Replacement build_rotation(Variable& x, Variable& cosines, Variable& sines, Builder& b) {
  // The Transpose moves behind the rotation, where attention takes it in.
  const Operand stored = Operand{&x, leading_axes(4)}.traced(false, false);
  std::vector<Variable*> inputs = {stored.value};
  for (Variable* table : {&cosines, &sines}) {
    if (!table->shape() || table->shape()->empty() || table->shape()->size() > 4 ||
        table->shape()->back() != x.shape()->back())
      return no_change;
    if (const size_t missing = 4 - table->shape()->size())
      table = &b.unsqueeze(*table, leading_axes(missing));
    inputs.push_back(&b.transpose(*table, invert_permutation(stored.order)));
  }
  return b.transpose(b.add("RotateHalves", inputs), stored.order);
}

}  // namespace

// MatMul(Softmax(MatMul(q, k'), scaled and masked), v), with the Transposes and repeats of its operands.
Replacement fuse_attention(const Operator& op, Builder& b) {
  if (!op.is("MatMul") || op.output().dtype() != DType::float32 || !op.output().shape()) return no_change;
  const size_t rank = op.output().shape()->size();
  const Operator* plain = sole_producer(op.input(0), "Softmax");
  const Operator* softmax = plain ? plain : softmax_without_nan(op.input(0));
  if (rank < 3 || rank > 4 || !softmax || !softmax->input(0).type().has_rank(rank) ||
      resolve_axis(softmax->attributes().integer("axis"), rank) != rank - 1)
    return no_change;
  const std::optional<Scores> scores = match_scores(softmax->input(0), {});
  if (!scores) return no_change;

  const Operand given[] = {{&scores->product->input(0), leading_axes(rank)},
                           {&scores->product->input(1), swapping_last_axes(rank)},
                           {&op.input(1), leading_axes(rank)}};
  if (!std::ranges::all_of(given,
                           [&](const Operand& operand) { return operand.value->type().has_rank(rank); }))
    return no_change;
  const bool takes_repeats = given[1].traced(true, true).repeats == given[2].traced(false, true).repeats;
  Operand q = given[0].traced(true, false);
  Operand k = given[1].traced(true, takes_repeats);
  Operand v = given[2].traced(false, takes_repeats);
  const auto scale = static_cast<float>(scores->scale * q.scale * k.scale);
  if (!std::isnormal(scale)) return no_change;
  for (Operand* operand : {&q, &k, &v}) operand->complete(b);

  std::vector<Variable*> inputs = {q.value, k.value, v.value};
  inputs.insert(inputs.end(), scores->masks.rbegin(), scores->masks.rend());
  Variable& result = b.add("StridedAttention", inputs,
                           {{"q_order", q.order},
                            {"k_order", k.order},
                            {"v_order", v.order},
                            {"y_order", leading_axes(4)},
                            {"scale", scale},
                            {"repeats", k.repeats},
                            {"fill", static_cast<float>(scores->fill.value_or(0))},
                            {"fills_where_set", int64_t{scores->fills_where_set}},
                            {"zeroes_nan", int64_t{!plain}}});
  return rank == 4 ? result : b.squeeze(result, {0});
}

// Attention writes its result in any order of the batch, the heads and the tokens.
Replacement transpose_into_attention(const Operator& op, Builder& b) {
  const Operator* attention = op.is("Transpose") ? sole_producer(op.input(0), "StridedAttention") : nullptr;
  if (!attention || !op.input(0).shape() || permutation_of(op).back() != 3) return no_change;
  Attributes attributes = attention->attributes();
  attributes.set("y_order", permute(invert_permutation(permutation_of(op)), attributes.ints("y_order")));
  return b.copy(*attention, {attention->inputs().begin(), attention->inputs().end()}, attributes);
}

// x * cos + Concat(-second half of x, first half of x) * sin.
Replacement fuse_rotation(const Operator& op, Builder& b) {
  for (const auto& [straight, turned] : either_order(&op, "Add")) {
    if (turned->dtype() != DType::float32) continue;
    for (const auto& [halves, sines] : either_order(sole_producer(*turned, "Mul"), "Mul")) {
      const Variable* whole = before_turning(*halves);
      for (const auto& [x, cosines] : either_order(sole_producer(*straight, "Mul"), "Mul")) {
        if (x == whole) return build_rotation(*x, *cosines, *sines, b);
      }
    }
  }
  return no_change;
}

}  // namespace firecrest::rules
