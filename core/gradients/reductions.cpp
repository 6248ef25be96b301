#include "core/gradients/rules.h"

namespace firecrest::gradients {
namespace {

/// The result or its gradient, in a shape that broadcasts to the input's.
Value restored(const Site& s, const Value& reduced) {
  const Value axes = s.in(1);
  return s.integer("keepdims") != 0 || !axes ? reduced : node("Unsqueeze", {reduced, axes});
}

Value upstream(const Site& s) { return restored(s, s.g); }
Value expanded(const Site& s, const Value& g) { return node("Expand", {g, s.x.sizes()}); }

/// Another reduction over the same axes, which stay.
Value alike(const Site& s, std::string_view type, const Value& x) {
  return node(type, {x, s.in(1)}, "noop_with_empty_axes", s.integer("noop_with_empty_axes"));
}

Value mean(const Site& s) {
  const Value count = node("Size", {s.x}) / node("Max", {node("Size", {s.y}), 1});
  return expanded(s, upstream(s) / count.cast(s.g->dtype()));
}

/// Elements that tie share the gradient.
Value extreme(const Site& s) {
  const Value best = alike(s, s.op.type(), s.x);
  const Value loses = s.op.is("ReduceMax") ? s.x < best : s.x > best;
  return where(loses, 0, upstream(s) / alike(s, "ReduceSum", 1 - loses.cast(s.g->dtype())));
}

/// The product of all other elements, without dividing by a zero.
Value product(const Site& s) {
  const auto sum_of_others = [&](const Value& x) { return alike(s, "ReduceSum", x) - x; };
  const Value is_zero = equal(s.x, 0);
  const Value factors = where(is_zero, 1, s.x);
  const Value other_zeros = sum_of_others(is_zero.cast(s.g->dtype()));
  // A single other zero is taken from the input, so that it has a gradient in turn.
  const Value zero = where(equal(other_zeros, 1), sum_of_others(where(is_zero, s.x, 0)), 0);
  return upstream(s) * (alike(s, "ReduceProd", factors) / factors) * where(equal(other_zeros, 0), 1, zero);
}

Value norm(const Site& s) {
  const Value y = restored(s, s.y);
  return s.x * (upstream(s) / where(equal(y, 0), 1, y));
}

Value log_sum_exp(const Site& s) {
  const Value g = upstream(s);
  const Value y = restored(s, s.y);
  return g * node("Exp", {s.x - where(equal(g, 0) & node("IsInf", {y}, "detect_positive", 0), 0, y)});
}

Value running_sum(const Site& s) {
  return node("CumSum", {s.g, s.in(1)},
              {{"exclusive", s.integer("exclusive")}, {"reverse", int64_t{s.integer("reverse") == 0}}});
}

using S = const Site&;

constexpr BuiltInRule rules[] = {
    {"ReduceSum", [](S s) { return expanded(s, upstream(s)); }},
    {"ReduceMean", mean},
    {"ReduceMax", extreme},
    {"ReduceMin", extreme},
    {"ReduceProd", product},
    {"ReduceL1", [](S s) { return upstream(s) * node("Sign", {s.x}); }},
    {"ReduceL2", norm},
    {"ReduceSumSquare", [](S s) { return upstream(s) * 2 * s.x; }},
    {"ReduceLogSum", [](S s) { return expanded(s, quotient(upstream(s), alike(s, "ReduceSum", s.x))); }},
    {"ReduceLogSumExp", log_sum_exp},
    {"CumSum", running_sum},
};

}  // namespace

std::span<const BuiltInRule> reduction_rules() { return rules; }

}  // namespace firecrest::gradients
