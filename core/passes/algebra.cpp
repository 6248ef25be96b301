// Identities that hold for every element: NaN, infinities, zeros of either sign and integers that wrap.
// So x * 0, x - x and x / x stay, and no constants are regrouped.

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"

namespace firecrest::rules {
namespace {

struct Neutral {
  std::string_view type;
  double value;
  bool commutes;
};

/// Adding +0 is not among them for floats: it turns -0 into +0, and a later 1 / x from -inf into +inf.
constexpr Neutral neutrals[] = {
    {"Add", -0.0, true},      {"Sub", 0.0, false},     {"Mul", 1, true}, {"Div", 1, false},
    {"Pow", 1, false},        {"And", 1, true},        {"Or", 0, true},  {"Xor", 0, true},
    {"Max", -HUGE_VAL, true}, {"Min", HUGE_VAL, true},
};

/// What outer(inner(x)) comes to.
enum class Pair : uint8_t { x, inner_of_x, outer_of_x };

struct UnaryPair {
  std::string_view outer;
  std::string_view inner;
  Pair result;
};

constexpr UnaryPair unary_pairs[] = {
    {"Neg", "Neg", Pair::x},
    {"Not", "Not", Pair::x},
    {"Abs", "Abs", Pair::inner_of_x},
    {"Sign", "Sign", Pair::inner_of_x},
    {"Relu", "Relu", Pair::inner_of_x},
    {"Relu", "Sigmoid", Pair::inner_of_x},
    {"Abs", "Neg", Pair::outer_of_x},
};

bool rounds(const Operator& op) { return op.is("Floor") || op.is("Ceil") || op.is("Round"); }

/// An integer to the power of a float is computed in floats, which round and do not wrap.
bool is_inexact_power(const Operator& op) {
  return op.is("Pow") && !dtypes::floats.contains(op.input("X").dtype()) &&
         dtypes::floats.contains(op.input("Y").dtype());
}

}  // namespace

// x * 1, x - 0 and their kin are x, unless the constant broadcasts it.
Replacement remove_neutral_operand(const Operator& op, Builder& /*b*/) {
  const Neutral* neutral = std::ranges::find(neutrals, op.type(), &Neutral::type);
  if (neutral == std::end(neutrals) || is_inexact_power(op)) return no_change;
  for (const auto& [x, operand] : either_order(&op, op.type())) {
    const std::optional<double> value = scalar_beside(*operand, *x);
    if (value == neutral->value &&
        (!dtypes::floats.contains(x->dtype()) || std::signbit(*value) == std::signbit(neutral->value))) {
      return *x;
    }
    if (!neutral->commutes) break;
  }
  return no_change;
}

// Max(x, x) is x, and likewise for Min, And and Or.
Replacement remove_repeated_operand(const Operator& op, Builder& /*b*/) {
  const bool picks_one = op.is("Max") || op.is("Min") || op.is("And") || op.is("Or");
  return picks_one && op.inputs().size() == 2 && &op.input(0) == &op.input(1) ? Replacement(op.input(0))
                                                                              : no_change;
}

Replacement merge_unary_pair(const Operator& outer, Builder& b) {
  const Operator* inner = outer.def().emit ? outer.input(0).producer() : nullptr;
  if (!inner) return no_change;
  if (rounds(outer) && rounds(*inner)) return inner->output();
  for (const UnaryPair& pair : unary_pairs) {
    if (!outer.is(pair.outer) || !inner->is(pair.inner)) continue;
    if (pair.result == Pair::outer_of_x) return b.add(outer.type(), {&inner->input(0)});
    return pair.result == Pair::x ? inner->input(0) : inner->output();
  }
  return no_change;
}

// a + -b is a - b, and a - -b is a + b.
Replacement absorb_negation(const Operator& op, Builder& b) {
  for (const auto& [first, second] : either_order(&op, op.is("Sub") ? "Sub" : "Add")) {
    if (const Operator* negation = second->producer_if("Neg"))
      return b.add(op.is("Sub") ? "Add" : "Sub", {first, &negation->input(0)});
    if (op.is("Sub")) break;
  }
  return no_change;
}

// Two clamps whose ranges overlap are one Clip, and one without bounds is nothing.
Replacement merge_clamps(const Operator& op, Builder& b) {
  const std::optional<Clamped> outer = match_clamp(&op);
  if (!outer) return no_change;
  if (outer->low == -INFINITY && outer->high == INFINITY) return *outer->value;
  const std::optional<Clamped> inner = match_clamp(outer->value->producer());
  if (!inner) return no_change;
  const float low = std::max(inner->low, outer->low);
  const float high = std::min(inner->high, outer->high);
  if (low >= high) return no_change;
  if (low == inner->low && high == inner->high) return *outer->value;
  return b.add("Clip", {inner->value, &b.scalar(low, DType::float32), &b.scalar(high, DType::float32)});
}

// Where needs no Not before it, and nothing to be done if it always takes one side.
Replacement simplify_where(const Operator& op, Builder& b) {
  if (!op.is("Where")) return no_change;
  Variable& condition = op.input("condition");
  Variable& x = op.input("X");
  Variable& y = op.input("Y");
  if (const Operator* negation = condition.producer_if("Not"))
    return b.add("Where", {&negation->input(0), &y, &x});
  const std::optional<double> holds = &x == &y ? 1 : uniform_value(condition);
  if (!holds) return no_change;
  Variable& taken = *holds != 0 ? x : y;
  const bool keeps_shape = std::ranges::all_of(
      op.inputs(), [&](const Variable* input) { return input == &taken || broadcasts_into(*input, taken); });
  return keeps_shape ? Replacement(taken) : no_change;
}

// Pow(x, 0.5) is not Sqrt(x), which differs at -0 and at -inf.
Replacement replace_small_power(const Operator& op, Builder& b) {
  if (!op.is("Pow") || is_inexact_power(op)) return no_change;
  Variable& x = op.input("X");
  const std::optional<double> exponent = scalar_beside(op.input("Y"), x);
  if (exponent == 2.0) return b.add("Mul", {&x, &x});
  if (exponent == -1.0 && dtypes::floats.contains(x.dtype())) return b.add("Reciprocal", {&x});
  return no_change;
}

// Only a power of two has an exact reciprocal, and not every one within a dtype's range.
Replacement divide_by_multiplying(const Operator& op, Builder& b) {
  if (!op.is("Div") || !dtypes::floats.contains(op.output().dtype())) return no_change;
  const std::optional<double> divisor = scalar_beside(op.input("B"), op.input("A"));
  int exponent = 0;
  if (!divisor || std::abs(std::frexp(*divisor, &exponent)) != 0.5) return no_change;
  const Tensor reciprocal = make_tensor<double>(op.output().dtype(), {}, {1 / *divisor});
  if (read_as<double>(reciprocal.view())[0] * *divisor != 1) return no_change;
  return b.add("Mul", {&op.input("A"), &b.constant(Constant(reciprocal))});
}

}  // namespace firecrest::rules
