// Each of these activations is x times a gate that depends on x. Exporters place the constant factors
// anywhere, so the rules gather those, and compare only what they come to.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/passes/patterns.h"
#include "core/passes/rules.h"

namespace firecrest::rules {
namespace {

/// Within the rounding of two or three float32 constants.
bool is_near(double number, double expected) { return std::abs(number - expected) <= 3e-7 * expected; }

/// A positive constant of moderate size. Terms made of those neither cancel at an infinite x, nor overflow
/// long before the activation does.
std::optional<double> coefficient(const Variable& value, const Variable& beside) {
  const std::optional<double> number = scalar_beside(value, beside);
  return number && *number >= 0x1p-10 && *number <= 0x1p10 ? number : std::nullopt;
}

struct Multiple {
  Variable* of;
  double factor;
};

/// The ways to see a value as a multiple: of itself, then of what the Mul or Div before it reads, and so on.
std::vector<Multiple> as_multiples(Variable& value) {
  constexpr size_t most = 4;
  std::vector<Multiple> multiples = {{&value, 1}};
  for (size_t last = 0; last < multiples.size() && multiples.size() < most; ++last) {
    const Operator* op = multiples[last].of->producer();
    const bool divides = op && op->is("Div");
    for (const auto& [x, operand] : either_order(op, divides ? "Div" : "Mul")) {
      const std::optional<double> number = coefficient(*operand, *x);
      if (number) multiples.push_back({x, multiples[last].factor * (divides ? 1 / *number : *number)});
      if (number || divides) break;
    }
  }
  return multiples;
}

/// The coefficients of 1, x, x^2 and x^3.
using Cubic = std::array<double, 4>;

std::optional<Cubic> times(const Cubic& a, const Cubic& b) {
  Cubic result{};
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      if (a[i] * b[j] == 0) continue;
      if (i + j >= result.size()) return std::nullopt;
      result[i + j] += a[i] * b[j];
    }
  }
  return result;
}

/// The value as a polynomial in x, where a few sums and products make it one.
std::optional<Cubic> as_cubic(const Variable& value, const Variable& x, int depth = 6) {
  if (&value == &x) return Cubic{0, 1};
  if (const std::optional<double> number = coefficient(value, x)) return Cubic{*number};
  const Operator* op = value.producer();
  if (!op || depth == 0 || !(op->is("Add") || op->is("Mul") || op->is("Div") || op->is("Pow")))
    return std::nullopt;
  const std::optional<Cubic> a = as_cubic(op->input(0), x, depth - 1);
  std::optional<Cubic> b = a ? as_cubic(op->input(1), x, depth - 1) : std::nullopt;
  if (!b) return std::nullopt;
  if (op->is("Mul")) return times(*a, *b);
  if (op->is("Add")) {
    std::ranges::transform(*a, *b, b->begin(), std::plus());
    return b;
  }
  if (!op->input(1).constant()) return std::nullopt;
  const double number = (*b)[0];
  if (op->is("Div")) return times(*a, {1 / number});
  const std::optional<Cubic> square = times(*a, *a);
  if (square && number == 3) return times(*square, *a);
  return number == 2 ? square : std::nullopt;
}

bool is_cubic(const Variable& value, const Variable& x, const Cubic& expected) {
  const std::optional<Cubic> found = as_cubic(value, x);
  return found && std::ranges::equal(*found, expected, is_near);
}

/// Gelu's `approximate`, where the gate is (1 + erf(x / sqrt(2))) / 2 or the same with tanh.
std::optional<std::string> match_gelu_gate(Multiple gate, const Variable& x) {
  constexpr double slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  for (const auto& [term, operand] : either_order(gate.of->producer(), "Add")) {
    const std::optional<double> addend = coefficient(*operand, x);
    if (!addend || !is_near(*addend * gate.factor, 0.5)) continue;
    const Multiple curve = as_multiples(*term).back();
    const Operator* op = curve.of->producer();
    // Any difference would keep the gate from closing.
    if (!op || curve.factor != *addend) continue;
    if (op->is("Erf") && is_cubic(op->input(0), x, {0, 1 / std::numbers::sqrt2})) return "none";
    if (op->is("Tanh") && is_cubic(op->input(0), x, {0, slope, 0, slope * 0.044715})) return "tanh";
  }
  return std::nullopt;
}

/// The Clip to [0, 1 / factor] that a gate is a multiple of.
std::optional<Clamped> match_ramp(Multiple gate) {
  const std::optional<Clamped> clamp = match_clamp(gate.of->producer());
  return clamp && clamp->low == 0 && is_near(clamp->high * gate.factor, 1) ? clamp : std::nullopt;
}

bool is_hard_swish_gate(Multiple gate, const Variable& x) {
  if (const Operator* op = gate.of->producer_if("HardSigmoid")) {
    return &op->input(0) == &x && is_near(gate.factor, 1) &&
           is_near(op->attributes().real("alpha"), 1.0 / 6) && op->attributes().real("beta") == 0.5F;
  }
  const std::optional<Clamped> ramp = match_ramp(gate);
  return ramp && is_cubic(*ramp->value, x, {ramp->high / 2.0, ramp->high / 6.0});
}

Variable* gated_activation(Variable& x, Multiple gate, Builder& b) {
  if (const std::optional<std::string> approximate = match_gelu_gate(gate, x))
    return &b.add("Gelu", {&x}, {{"approximate", *approximate}});
  if (is_hard_swish_gate(gate, x)) return &b.add("HardSwish", {&x});
  const Operator* sigmoid = gate.of->producer_if("Sigmoid");
  if (!sigmoid || gate.factor != 1) return nullptr;
  for (const Multiple argument : as_multiples(sigmoid->input(0))) {
    if (argument.of == &x) return &b.add("Swish", {&x}, {{"alpha", static_cast<float>(argument.factor)}});
  }
  return nullptr;
}

bool scales_float32(const Operator& op) {
  return (op.is("Mul") || op.is("Div")) && op.output().dtype() == DType::float32;
}

}  // namespace

// Gelu in both its forms, HardSwish, and Swish, which is SiLU and the "quick" GELU.
Replacement fuse_gated_activation(const Operator& op, Builder& b) {
  if (!scales_float32(op)) return no_change;
  const Multiple product = as_multiples(op.output()).back();
  for (const auto& [first, second] : either_order(product.of->producer(), "Mul")) {
    const Multiple gate = as_multiples(*second).back();
    for (const Multiple x : as_multiples(*first)) {
      if (Variable* fused = gated_activation(*x.of, {gate.of, product.factor * x.factor * gate.factor}, b))
        return *fused;
    }
  }
  return no_change;
}

// Clip(x + 3, 0, 6) / 6, Clip(0.2 * x + 0.5, 0, 1), and any other ramp that is halfway up at 0.
Replacement fuse_hard_sigmoid(const Operator& op, Builder& b) {
  if (!scales_float32(op) && !op.is("Clip")) return no_change;
  const std::optional<Clamped> ramp = match_ramp(as_multiples(op.output()).back());
  if (!ramp) return no_change;
  const Multiple sum = as_multiples(*ramp->value).back();
  for (const auto& [term, operand] : either_order(sum.of->producer(), "Add")) {
    const std::optional<double> addend = coefficient(*operand, *term);
    if (!addend || !is_near(*addend * sum.factor / ramp->high, 0.5)) continue;
    const std::vector<Multiple> terms = as_multiples(*term);
    // A product that is read elsewhere stays, so it is x.
    const Multiple x =
        *std::find_if(terms.begin(), terms.end() - 1, [](Multiple m) { return !is_read_once(*m.of); });
    const auto alpha = static_cast<float>(x.factor * sum.factor / ramp->high);
    return b.add("HardSigmoid", {x.of}, {{"alpha", alpha}, {"beta", 0.5F}});
  }
  return no_change;
}

}  // namespace firecrest::rules
