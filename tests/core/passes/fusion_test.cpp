#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Variable& batch_norm(Net& n, Variable& x) {
  const Ints channels = {(*x.shape())[1].value()};
  return n.add("BatchNormalization", {&x, &n.weights(channels), &n.weights(channels), &n.weights(channels),
                                      &n.weights(channels, 0.2)});
}

TEST(FuseLayers, AResidualBlockIsOneOperatorForEachConvolution) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({batch(), 3, 5, 4});
              Variable& inner = n("Relu", batch_norm(n, n.conv(x, 4)));
              n.out(n("Relu", n("Sum", x, batch_norm(n, n.conv(inner, 3)))));
            }),
            "FusedConv FusedConv");
}

TEST(FuseLayers, AConvolutionThatIsReadElsewhereStays) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& conv = n.conv(n.in({1, 2, 4, 4}), 3);
              n.out(n("Relu", conv));
              n.out(conv);
            }),
            "Conv Relu");
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& conv = n.conv(n.in({1, 2, 4, 4}), 3);
              n.out(n("Add", batch_norm(n, conv), conv));
            }),
            "Conv Mul Add Add");
}

TEST(FuseLayers, NothingFusesPastAClampOrScalesAResidual) {
  EXPECT_EQ(rewritten([](Net& n) { n.out(batch_norm(n, n("Relu", n.conv(n.in({1, 2, 4, 4}), 3)))); }),
            "FusedConv Mul Add");
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({1, 2, 4, 4});
              n.out(n("Mul", n("Add", n.conv(x, 2), x), n.number(3)));
            }),
            "FusedConv Mul");
}

TEST(FuseLayers, OnlyAFiniteConstantAlongTheChannelsIsAScale) {
  const auto scaled_by = [](const Ints& shape) {
    return rewritten([&](Net& n) { n.out(n("Mul", n.conv(n.in({1, 2, 3, 3}), 3), n.weights(shape))); });
  };
  EXPECT_EQ(scaled_by({3, 1, 1}), "FusedConv");
  EXPECT_EQ(scaled_by({3}), "Conv Mul");
  EXPECT_EQ(scaled_by({1, 1, 3, 1, 1}), "Conv Mul");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Mul", n.conv(n.in({1, 2, 3, 3}), 3), n.number(INFINITY))); }),
            "Conv Mul");
}

TEST(FuseLayers, AnAddendThatBroadcastsIsNoResidual) {
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Add", n.conv(n.in({2, 2, 3, 3}), 3), n.in({1, 3, 3, 3}))); }),
            "Conv Add");
}

TEST(FuseLayers, ClipFusesOnlyWithConstantOrderedBounds) {
  const auto clipped = [](double low, double high) {
    return rewritten([&](Net& n) {
      n.out(n.add("Clip", {&n.conv(n.in({1, 2, 3, 3}), 3), &n.number(low), &n.number(high)}));
    });
  };
  EXPECT_EQ(clipped(-0.5, 0.25), "FusedConv");
  EXPECT_EQ(clipped(1, -1), "Conv Clip");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Clip", n.conv(n.in({1, 2, 3, 3}), 3), n.in({}))); }),
            "Conv Clip");
}

TEST(FuseLayers, MatMulTakesItsBiasScaleAndActivation) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& product = n("MatMul", n.in({batch(), 2, 5}), n.weights({5, 3}));
              n.out(n("Relu", n("Mul", n("Add", n.weights({3}), product), n.weights({1, 3}))));
            }),
            "Linear");
  EXPECT_EQ(rewritten([](Net& n) {
              n.out(n("Add", n("MatMul", n.in({3, 5}), n.weights({5, 3})), n.weights({3, 1})));
            }),
            "Linear Add");
}

TEST(FuseLayers, GemmKeepsAlphaBetaAndTransposes) {
  const Attributes attributes = {
      {"alpha", 0.5F}, {"beta", -2.0F}, {"transA", int64_t{1}}, {"transB", int64_t{1}}};
  EXPECT_EQ(rewritten([&](Net& n) {
              n.out(n.add("Gemm", {&n.in({5, batch()}), &n.weights({3, 5}), &n.weights({3})}, attributes));
            }),
            "Transpose Linear");
}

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

Variable& gate(Net& n, Variable& x, double divisor = std::numbers::sqrt2) {
  return n("Add", n("Erf", n("Div", x, n.number(divisor))), n.number(1));
}

TEST(FuseGelu, TakesEachGroupingOfTheFactors) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({batch(), 5});
              Variable& by_product =
                  n("Add", n.number(1), n("Erf", n("Mul", x, n.number(1 / std::numbers::sqrt2))));
              n.out(n("Mul", n("Mul", x, gate(n, x)), n.number(0.5)));
              Variable& y = n.in({batch(), 5});
              n.out(n("Mul", gate(n, y), n("Mul", n.number(0.5), y)));
              n.out(n("Mul", x, n("Mul", by_product, n.number(0.5))));
            }),
            "Gelu Gelu");
}

TEST(FuseGelu, LeavesNearMisses) {
  EXPECT_THAT(rewritten([](Net& n) {
                Variable& x = n.in({5});
                Variable& half_of_higher_rank = n.constant(Constant(floats({1, 1}, {0.5})));
                Variable& tapped = gate(n, x);
                n.out(n("Mul", n("Mul", x, gate(n, x, 1.414)), n.number(0.5)));
                n.out(n("Mul", n("Mul", x, gate(n, n.in({5}))), n.number(0.5)));
                n.out(n("Mul", n("Mul", x, gate(n, x)), half_of_higher_rank));
                n.out(n("Mul", n("Mul", x, tapped), n.number(0.5)));
                n.out(tapped);
              }),
              Not(HasSubstr("Gelu")));
}

}  // namespace
}  // namespace firecrest::test
