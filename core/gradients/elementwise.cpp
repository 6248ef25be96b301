#include <cmath>
#include <numbers>

#include "core/gradients/rules.h"
#include "core/passes/patterns.h"

// A side that is not taken gets its zeros by Where, since multiplying by 0 would let NaN through.

namespace firecrest::gradients {
namespace {

Value root(const Value& x) { return node("Sqrt", {x}); }
Value exponential(const Value& x) { return node("Exp", {x}); }

Value unchanged(const Site& s) { return s.g; }

Value remainder(const Site& s) { return s.index == 0 ? s.g : s.g * node("Round", {(s.y - s.in(0)) / s.x}); }

Value power(const Site& s) {
  Value base = s.in(0);
  const Value exponent = s.in(1).cast(s.g->dtype());
  const Value is_zero = equal(base, 0);
  if (s.index == 1) return s.g * s.y * node("Log", {where(is_zero & (exponent >= 0), 1, base)});
  const Value factor = s.g * exponent;
  // As in `quotient`. Most exponents are constants that leave no pole at 0.
  if (uniform_value(s.op.input(1)).value_or(0) < 1)
    base = where(is_zero & (exponent < 1) & equal(factor, 0), 1, base);
  return factor * node("Pow", {base, exponent - 1});
}

/// Inputs that tie share the gradient.
Value extreme(const Site& s) {
  const size_t count = s.op.inputs().size();
  // A 16-bit result may have been rounded where its inputs were not.
  Value best = s.in(0);
  for (size_t input = 1; input < count; ++input) best = node(s.op.type(), {best, s.in(input)});
  const auto loses = [&](const Value& x) { return s.op.is("Max") ? x < best : x > best; };
  Value winners = static_cast<double>(count);
  for (size_t input = 0; input < count; ++input) winners = winners - loses(s.in(input)).cast(s.g->dtype());
  return where(loses(s.x), 0, s.g / winners);
}

/// A bound wins a tie, since a fused Relu decomposes into a Clip. Reading only the result lets a layer keep
/// its clamp.
Value clip(const Site& s) {
  const Value low = s.in(1);
  const Value high = s.in(2);
  if (s.index == 2) return where(s.y >= high, s.g, 0);
  const bool has_ceiling = high && uniform_value(s.op.input(2)) != HUGE_VAL;
  const Value g = has_ceiling ? where(s.y >= high, 0, s.g) : s.g;
  if (s.index == 1) return where(s.y <= low, g, 0);
  return low ? where(s.y <= low, 0, g) : g;
}

/// For a function that is x where that is positive.
Value sloped_below(const Site& s, const Value& slope) { return where(s.x > 0, s.g, s.g * slope); }

Value gelu(const Site& s) {
  constexpr double root_of_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const Value square = s.x * s.x;
  if (s.attributes().text("approximate") == "none") {
    const Value density = exponential(square * -0.5) * (root_of_two_over_pi / 2);
    return s.g * (node("Erf", {s.x * (1 / std::numbers::sqrt2)}) * 0.5 + 0.5 + s.x * density);
  }
  const Value t = node("Tanh", {s.x * (square * 0.044715 + 1) * root_of_two_over_pi});
  const Value slope = (square * (3 * 0.044715) + 1) * root_of_two_over_pi;
  return s.g * 0.5 * (1 + t + s.x * (1 - t * t) * slope);
}

Value swish(const Site& s) {
  const Value scaled = s.x * s.real("alpha");
  const Value gate = node("Sigmoid", {scaled});
  return s.g * gate * (1 + scaled * (1 - gate));
}

Value mish(const Site& s) {
  const Value t = node("Tanh", {node("Softplus", {s.x})});
  return s.g * (t + s.x * node("Sigmoid", {s.x}) * (1 - t * t));
}

Value softsign(const Site& s) {
  const Value divisor = node("Abs", {s.x}) + 1;
  return s.g / (divisor * divisor);
}

using S = const Site&;

constexpr BuiltInRule rules[] = {
    {"Add", unchanged},
    {"Sum", unchanged},
    {"Cast", unchanged},
    {"Sub", [](S s) { return s.index == 0 ? s.g : -s.g; }},
    {"Mul", [](S s) { return s.g * s.in(1 - s.index); }},
    {"Div", [](S s) { return s.index == 0 ? s.g / s.in(1) : -(s.g * (s.y / s.x)); }},
    {"Mod", remainder},
    {"Pow", power},
    {"Max", extreme},
    {"Min", extreme},
    {"Where", [](S s) { return s.index == 1 ? where(s.in(0), s.g, 0) : where(s.in(0), 0, s.g); }},

    {"Neg", [](S s) { return -s.g; }},
    {"Abs", [](S s) { return s.g * node("Sign", {s.x}); }},
    {"Reciprocal", [](S s) { return -(s.g * s.y * s.y); }},
    {"Sqrt", [](S s) { return quotient(s.g, s.y * 2); }},
    {"Exp", [](S s) { return s.g * s.y; }},
    {"Log", [](S s) { return quotient(s.g, s.x); }},
    {"Erf", [](S s) { return s.g * (exponential(-(s.x * s.x)) * (2 * std::numbers::inv_sqrtpi)); }},
    {"Sin", [](S s) { return s.g * node("Cos", {s.x}); }},
    {"Cos", [](S s) { return -(s.g * node("Sin", {s.x})); }},
    {"Tan", [](S s) { return s.g * (1 + s.y * s.y); }},
    {"Asin", [](S s) { return quotient(s.g, root(1 - s.x * s.x)); }},
    {"Acos", [](S s) { return -quotient(s.g, root(1 - s.x * s.x)); }},
    {"Atan", [](S s) { return s.g / (1 + s.x * s.x); }},
    {"Sinh", [](S s) { return s.g * node("Cosh", {s.x}); }},
    {"Cosh", [](S s) { return s.g * node("Sinh", {s.x}); }},
    {"Tanh", [](S s) { return s.g * (1 - s.y * s.y); }},
    {"Asinh", [](S s) { return s.g / root(s.x * s.x + 1); }},
    {"Acosh", [](S s) { return quotient(s.g, root(s.x * s.x - 1)); }},
    {"Atanh", [](S s) { return quotient(s.g, 1 - s.x * s.x); }},
    {"Sign", nullptr},
    {"Floor", nullptr},
    {"Ceil", nullptr},
    {"Round", nullptr},

    {"Relu", [](S s) { return where(s.y <= 0, 0, s.g); }},
    {"Clip", clip},
    {"LeakyRelu", [](S s) { return sloped_below(s, s.real("alpha")); }},
    {"PRelu",
     [](S s) { return s.index == 0 ? sloped_below(s, s.in(1)) : where(s.in(0) > 0, 0, s.g * s.in(0)); }},
    {"ThresholdedRelu", [](S s) { return where(s.x > s.real("alpha"), s.g, 0); }},
    {"Elu", [](S s) { return sloped_below(s, exponential(s.x) * s.real("alpha")); }},
    {"Selu", [](S s) { return sloped_below(s, exponential(s.x) * s.real("alpha")) * s.real("gamma"); }},
    {"Celu", [](S s) { return sloped_below(s, exponential(s.x / s.real("alpha"))); }},
    {"Sigmoid", [](S s) { return s.g * s.y * (1 - s.y); }},
    {"HardSigmoid", [](S s) { return where((s.y > 0) & (s.y < 1), s.g * s.real("alpha"), 0); }},
    {"HardSwish", [](S s) { return where(s.x <= -3, 0, where(s.x < 3, s.g * (s.x / 3 + 0.5), s.g)); }},
    {"Swish", swish},
    {"Softplus", [](S s) { return s.g * node("Sigmoid", {s.x}); }},
    {"Softsign", softsign},
    {"Mish", mish},
    {"Gelu", gelu},
};

}  // namespace

std::span<const BuiltInRule> elementwise_rules() { return rules; }

}  // namespace firecrest::gradients
