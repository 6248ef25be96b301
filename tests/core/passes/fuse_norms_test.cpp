#include <gmock/gmock.h>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct NormSpelling {
  Ints mean_axes = {-1};
  Ints variance_axes = {-1};
  double exponent = 2;
  bool taps_difference = false;
};

std::string layer_norm(const NormSpelling& spelling) {
  return rewritten([&](Net& n) {
    Variable& x = n.in({batch(), 4, 4});
    Variable& centered = n("Sub", x, n("ReduceMean", x, n.ints(spelling.mean_axes)));
    Variable& variance =
        n("ReduceMean", n("Pow", centered, n.number(spelling.exponent)), n.ints(spelling.variance_axes));
    Variable& normal = n("Div", centered, n("Sqrt", n("Add", variance, n.number(0.1))));
    const Ints shape(spelling.mean_axes.size(), 4);
    n.out(n("Add", n("Mul", n.weights(shape), normal), n.weights(shape)));
    if (spelling.taps_difference) n.out(centered);
  });
}

TEST(FuseLayerNorm, TakesTheSpelledOutFormOverTrailingAxes) {
  EXPECT_EQ(layer_norm({}), "LayerNormalization");
  EXPECT_EQ(layer_norm({.mean_axes = {2, 1}, .variance_axes = {1, -1}}), "LayerNormalization");
}

TEST(FuseLayerNorm, LeavesNearMisses) {
  for (const NormSpelling& spelling :
       {NormSpelling{.mean_axes = {1}, .variance_axes = {1}}, NormSpelling{.variance_axes = {1, 2}},
        NormSpelling{.exponent = 4}, NormSpelling{.taps_difference = true}}) {
    EXPECT_THAT(layer_norm(spelling), Not(HasSubstr("LayerNormalization")));
  }
}

using Quotient = std::function<Variable&(Net&, Variable& x, Variable& radicand)>;

const Quotient by_root = [](Net& n, Variable& x, Variable& v) -> Variable& {
  return n("Div", x, n("Sqrt", v));
};
const Quotient quotients[] = {
    by_root,
    [](Net& n, Variable& x, Variable& v) -> Variable& { return n("Div", x, n("Pow", v, n.number(0.5))); },
    [](Net& n, Variable& x, Variable& v) -> Variable& { return n("Mul", x, n("Reciprocal", n("Sqrt", v))); },
    [](Net& n, Variable& x, Variable& v) -> Variable& {
      return n("Mul", n("Div", n.number(1), n("Sqrt", v)), x);
    },
    [](Net& n, Variable& x, Variable& v) -> Variable& { return n("Mul", x, n("Pow", v, n.number(-0.5))); },
};

Variable& mean_square(Net& n, Variable& x, int64_t axis = -1) {
  return n("Add", n.number(0.01), n("ReduceMean", n("Mul", x, x), n.ints({axis})));
}

TEST(FuseLayerNorm, TakesEachSpellingOfTheQuotient) {
  for (const Quotient& quotient : quotients) {
    EXPECT_EQ(rewritten([&](Net& n) {
                Variable& x = n.in({batch(), 4});
                Variable& centered = n("Sub", x, n("ReduceMean", x, n.ints({1})));
                n.out(quotient(n, centered, mean_square(n, centered)));
              }),
              "LayerNormalization");
  }
}

TEST(FuseRmsNorm, TakesEachSpellingWithOrWithoutWeights) {
  for (const Quotient& quotient : quotients) {
    EXPECT_EQ(rewritten([&](Net& n) {
                Variable& x = n.in({batch(), 4});
                Variable& y = n.in({batch(), 4});
                n.out(quotient(n, x, mean_square(n, x)));
                n.out(n("Mul", n.weights({4}),
                        quotient(n, y, n("ReduceMean", n("Pow", y, n.number(2)), n.ints({1})))));
              }),
              "RMSNormalization RMSNormalization");
  }
}

TEST(FuseRmsNorm, TakesNoBiasAndNoWeightsAlongAnotherAxis) {
  const auto followed_by = [](std::string_view type, const Ints& shape) {
    return rewritten([&](Net& n) {
      Variable& x = n.in({4, 4});
      n.out(n(type, by_root(n, x, mean_square(n, x)), n.weights(shape)));
    });
  };
  EXPECT_EQ(followed_by("Add", {4}), "RMSNormalization Add");
  EXPECT_EQ(followed_by("Mul", {4, 1}), "RMSNormalization Mul");
}

TEST(FuseRmsNorm, LeavesNearMisses) {
  EXPECT_THAT(rewritten([](Net& n) {
                const auto fresh = [&]() -> Variable& { return n.in({4, 4}); };
                Variable &a = fresh(), &b = fresh(), &c = fresh(), &d = fresh(), &e = fresh(), &f = fresh();
                n.out(by_root(n, a, mean_square(n, a, 0)));
                n.out(by_root(n, a, mean_square(n, b)));
                n.out(n("Mul", c, n("Sqrt", mean_square(n, c))));
                n.out(n("Mul", d, n("Div", n.number(2), n("Sqrt", mean_square(n, d)))));
                n.out(by_root(
                    n, e, n.add("ReduceMean", {&n("Mul", e, e), &n.ints({1})}, {{"keepdims", int64_t{0}}})));
                n.out(n("Div", f, n("Add", n("Sqrt", mean_square(n, f)), n.number(0.1))));
              }),
              Not(HasSubstr("Normalization")));
}

}  // namespace
}  // namespace firecrest::test
