#include <gmock/gmock.h>

#include <numbers>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Formula = std::function<Variable&(Net&, Variable& x)>;

std::string fused(const Formula& formula) {
  return rewritten([&](Net& n) {
    n.feed_range = 5;
    n.out(formula(n, n.in({batch(), 20})));
  });
}

Variable& times(Net& n, Variable& x, double factor) { return n("Mul", x, n.number(factor)); }
Variable& plus(Net& n, Variable& x, double addend) { return n("Add", x, n.number(addend)); }

Variable& erf_gate(Net& n, Variable& x, double divisor = std::numbers::sqrt2) {
  return plus(n, n("Erf", n("Div", x, n.number(divisor))), 1);
}

#define FORMULA(expression) ([&](Net& n, Variable& x) -> Variable& { return (expression); })

TEST(FuseGelu, TakesEachGroupingOfTheFactors) {
  EXPECT_EQ(fused(FORMULA(times(n, n("Mul", x, erf_gate(n, x)), 0.5))), "Gelu");
  EXPECT_EQ(fused(FORMULA(n("Mul", erf_gate(n, x), n("Mul", n.number(0.5), x)))), "Gelu");
  EXPECT_EQ(fused(FORMULA(n("Mul", x, n("Div", erf_gate(n, x), n.number(2))))), "Gelu");
  EXPECT_EQ(fused(FORMULA(
                n("Mul", x, plus(n, times(n, n("Erf", times(n, x, 1 / std::numbers::sqrt2)), 0.5), 0.5)))),
            "Gelu");
}

TEST(FuseGelu, ItsInputMayBeAProductToo) {
  EXPECT_EQ(fused([](Net& n, Variable& input) -> Variable& {
              Variable& x = times(n, input, 3);
              return n("Mul", times(n, x, 0.5), erf_gate(n, x));
            }),
            "Mul Gelu");
}

TEST(FuseGelu, LeavesNearMisses) {
  const Formula misses[] = {
      FORMULA(times(n, n("Mul", x, erf_gate(n, x, 1.414)), 0.5)),
      FORMULA(times(n, n("Mul", x, erf_gate(n, x)), 0.55)),
      FORMULA(times(n, n("Mul", x, erf_gate(n, n.in({20}))), 0.5)),
      FORMULA(n("Mul", n("Mul", x, erf_gate(n, x)), n.filled({1, 1, 1}, 0.5))),
      FORMULA(n("Div", n.number(2), n("Mul", x, erf_gate(n, x)))),
      FORMULA(times(n, n("Mul", x, plus(n, n("Erf", n("Div", n.number(std::numbers::sqrt2), x)), 1)), 0.5)),
      FORMULA(n("Mul", x, plus(n, n("Erf", n("Div", x, n.number(std::numbers::sqrt2))), 0.5))),
      [](Net& n, Variable& x) -> Variable& {
        Variable& tapped = erf_gate(n, x);
        n.out(tapped);
        return times(n, n("Mul", x, tapped), 0.5);
      },
  };
  for (const Formula& formula : misses) EXPECT_THAT(fused(formula), Not(HasSubstr("Gelu")));
}

std::string with_tanh_of(const Formula& argument) {
  return fused(FORMULA(n("Mul", times(n, x, 0.5), plus(n, n("Tanh", argument(n, x)), 1))));
}

TEST(FuseGelu, TakesEachSpellingOfTheCubic) {
  constexpr double slope = 0.7978845608;
  constexpr double bend = 0.044715;
  EXPECT_EQ(with_tanh_of(FORMULA(times(n, n("Add", x, times(n, n("Pow", x, n.number(3)), bend)), slope))),
            "Gelu");
  EXPECT_EQ(with_tanh_of(FORMULA(times(n, n("Add", times(n, n("Mul", n("Mul", x, x), x), bend), x), slope))),
            "Gelu");
  EXPECT_EQ(with_tanh_of(FORMULA(n("Mul", times(n, x, slope), plus(n, n("Mul", times(n, x, bend), x), 1)))),
            "Gelu");
  EXPECT_EQ(
      with_tanh_of(FORMULA(n("Mul", x, plus(n, times(n, n("Pow", x, n.number(2)), slope * bend), slope)))),
      "Gelu");
  const Formula misses[] = {
      FORMULA(times(n, n("Add", x, times(n, n("Pow", x, n.number(2)), bend)), slope)),
      FORMULA(times(n, n("Add", x, times(n, n("Pow", x, n.number(3)), 0.0447)), slope)),
      FORMULA(times(n, n("Sub", x, times(n, n("Pow", x, n.number(3)), bend)), slope)),
      FORMULA(n("Add", times(n, x, slope), times(n, n("Pow", x, n.number(3)), bend))),
  };
  for (const Formula& formula : misses) EXPECT_THAT(with_tanh_of(formula), Not(HasSubstr("Gelu")));
}

TEST(FuseSwish, TakesSiluAndQuickGelu) {
  EXPECT_EQ(fused(FORMULA(n("Mul", n("Sigmoid", x), x))), "Swish");
  EXPECT_EQ(fused(FORMULA(n("Mul", x, n("Sigmoid", times(n, x, 1.702))))), "Swish");
  EXPECT_EQ(fused(FORMULA(n("Mul", x, n("Sigmoid", n("Neg", x))))), "Neg Sigmoid Mul");
  EXPECT_EQ(fused(FORMULA(n("Mul", x, n("Sigmoid", plus(n, x, 1))))), "Add Sigmoid Mul");
  EXPECT_EQ(fused(FORMULA(n("Mul", times(n, x, 3), n("Sigmoid", x)))), "Mul Sigmoid Mul");
}

Variable& ramp(Net& n, Variable& x, double addend = 3, double high = 6) {
  return n.clip(plus(n, x, addend), 0, high);
}

TEST(FuseHardSwish, TakesEachPlaceOfTheSixth) {
  EXPECT_EQ(fused(FORMULA(n("Div", n("Mul", x, ramp(n, x)), n.number(6)))), "HardSwish");
  EXPECT_EQ(fused(FORMULA(n("Mul", x, n("Div", ramp(n, x), n.number(6))))), "HardSwish");
  EXPECT_EQ(fused(FORMULA(n("Mul", ramp(n, x), times(n, x, 1.0 / 6)))), "HardSwish");
  EXPECT_EQ(fused(FORMULA(n("Mul", x, n.add("HardSigmoid", {&x}, {{"alpha", 1.0F / 6}})))), "HardSwish");
  EXPECT_EQ(fused(FORMULA(times(n, n("Mul", x, n("Min", n("Relu", plus(n, x, 3)), n.number(6))), 1.0 / 6))),
            "HardSwish");
}

TEST(FuseHardSwish, LeavesNearMisses) {
  const Formula misses[] = {
      FORMULA(n("Mul", x, n("HardSigmoid", x))),
      FORMULA(n("Div", n("Mul", x, ramp(n, x, 3, 5)), n.number(6))),
      FORMULA(n("Div", n("Mul", x, ramp(n, x, 2, 6)), n.number(6))),
      FORMULA(n("Div", n("Mul", x, ramp(n, x)), n.number(5))),
      FORMULA(n("Div", n("Mul", x, n.clip(plus(n, x, 3), -1, 6)), n.number(6))),
  };
  for (const Formula& formula : misses) EXPECT_THAT(fused(formula), Not(HasSubstr("HardSwish")));
}

TEST(FuseHardSigmoid, TakesARampFromZeroToOne) {
  EXPECT_EQ(fused(FORMULA(n("Div", ramp(n, x), n.number(6)))), "HardSigmoid");
  EXPECT_EQ(fused(FORMULA(ramp(n, times(n, x, 0.2), 0.5, 1))), "HardSigmoid");
  EXPECT_EQ(fused(FORMULA(n.clip(n("Div", plus(n, x, 3), n.number(6)), 0, 1))), "HardSigmoid");
  EXPECT_EQ(fused(FORMULA(n("Div", ramp(n, x), n.number(5)))), "Add Clip Div");
  EXPECT_EQ(fused(FORMULA(ramp(n, x))), "Add Clip");
}

}  // namespace
}  // namespace firecrest::test
