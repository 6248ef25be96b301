#include <numbers>

#include "core/kernels/formula.h"
#include "core/ops/elementwise.h"

namespace firecrest {
namespace {

using namespace formula;

constexpr auto leaky = [](auto x, auto slope) {
  const decltype(x) zero = 0;
  return select(x < zero, x * slope, x);
};

constexpr auto gelu = [](auto x, auto approximate) {
  constexpr double root_of_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  if (is_set(approximate)) return 0.5 * x * (1 + tanh(root_of_two_over_pi * (x + 0.044715 * x * x * x)));
  return 0.5 * x * (1 + erf(x * (1 / std::numbers::sqrt2)));
};

/// tanh(log(1 + e)) is n / (n + 2) for n = e * (e + 2), which is 1 long before n overflows.
constexpr auto mish = [](auto x) {
  const auto e = exp(at_most(x, 20));
  const auto n = e * (e + 2);
  return x * (n / (n + 2));
};

}  // namespace

void define_activations(OpDefs& ops) {
  using dtypes::floats;
  unary(ops, "Relu", "max(X, 0).", floats | dtypes::signed_integers).formula(on_numbers([](auto x) {
    return at_least(x, 0);
  }));
  elementwise(ops, "Clip", "Limits the input to [min, max]; max wins where they cross.")
      .input("input", dtypes::numbers)
      .input("min", Like{"input"})
      .optional(-HUGE_VAL)
      .input("max", Like{"input"})
      .optional(HUGE_VAL)
      .output("output", Like{"input"})
      .formula(on_numbers([](auto x, auto low, auto high) { return at_most(at_least(x, low), high); }));
  unary(ops, "LeakyRelu", "X, times alpha where it is negative.", floats)
      .real("alpha", 0.01F)
      .formula(on_floats(leaky));
  elementwise(ops, "PRelu", "X, times slope where it is negative.")
      .input("X", floats | dtypes::indices | DType::uint32 | DType::uint64)
      .input("slope", Like{"X"})
      .output("Y", Like{"X"})
      .formula(on_numbers(leaky));
  unary(ops, "Elu", "X, or alpha * (e^X - 1) where it is negative.", floats)
      .real("alpha", 1)
      .formula(on_floats([](auto x, auto alpha) { return select(x < 0, alpha * expm1(x), x); }));
  unary(ops, "Selu", "gamma times Elu.", floats)
      .real("alpha", 1.67326319F)
      .real("gamma", 1.05070102F)
      .formula(on_floats(
          [](auto x, auto alpha, auto gamma) { return gamma * select(x < 0, alpha * expm1(x), x); }));
  unary(ops, "Sigmoid", "1 / (1 + e^-X).", floats).formula(on_floats([](auto x) {
    return 1 / (1 + exp(-x));
  }));
  unary(ops, "Tanh", "The hyperbolic tangent.", floats).formula(on_floats([](auto x) { return tanh(x); }));
  unary(ops, "HardSigmoid", "alpha * X + beta, limited to [0, 1].", floats)
      .real("alpha", 0.2F)
      .real("beta", 0.5F)
      .formula(
          on_floats([](auto x, auto alpha, auto beta) { return at_most(at_least(alpha * x + beta, 0), 1); }));
  unary(ops, "HardSwish", "X times X / 6 + 1 / 2 limited to [0, 1].", floats)
      .since(14)
      .formula(on_floats([](auto x) { return x * at_most(at_least(x * (1.0 / 6) + 0.5, 0), 1); }));
  unary(ops, "Swish", "X * Sigmoid(alpha * X), which is SiLU where alpha is 1.", floats)
      .since(24)
      .real("alpha", 1)
      .formula(on_floats([](auto x, auto alpha) { return x / (1 + exp(-alpha * x)); }));
  unary(ops, "Softplus", "Smooth ReLU: log(1 + e^X).", floats).formula(on_floats([](auto x) {
    return at_least(x, 0) + log1p(exp(-abs(x)));
  }));
  unary(ops, "Mish", "X * Tanh(Softplus(X)).", floats).since(18).formula(on_floats(mish));
  unary(ops, "Gelu", "X times the standard normal distribution function of X.", floats)
      .since(20)
      .choice("approximate", {"none", "tanh"})
      .formula(on_floats(gelu));
}

}  // namespace firecrest
