#include <gmock/gmock.h>

#include <cmath>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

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

TEST(FuseLayers, ClampsInARowFuseWhileTheyOverlap) {
  const auto clipped = [](double low, double high) {
    return rewritten(
        [&](Net& n) { n.out(n.clip(n("Max", n.conv(n.in({1, 2, 3, 3}), 3), n.number(0)), low, high)); });
  };
  EXPECT_EQ(clipped(-1, 0.5), "FusedConv");
  EXPECT_EQ(clipped(-2, -1), "FusedConv Clip");
}

TEST(FuseLayers, ATransposedConvolutionTakesANormAResidualAndAClamp) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& up = n.add("ConvTranspose", {&n.in({1, 4, 2, 2}), &n.weights({4, 3, 2, 2})},
                                   {{"group", int64_t{2}}, {"strides", Ints{2, 2}}});
              n.out(n("Relu", n("Add", n.in({1, 6, 4, 4}), batch_norm(n, up))));
            }),
            "FusedConvTranspose");
}

TEST(FuseLayers, TheResidualGoesIntoTheSideThatNothingElseReads) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({1, 2, 3, 3});
              Variable& tapped = n.conv(x, 3);
              n.out(tapped);
              n.out(n("Add", tapped, n.conv(x, 3)));
            }),
            "Conv FusedConv");
}

TEST(FuseLayers, ConvolutionsThatShareWeightsEachKeepTheirOwnScale) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& weights = n.weights({3, 2, 1, 1});
              n.out(batch_norm(n, n("Conv", n.in({1, 2, 3, 3}), weights)));
              n.out(batch_norm(n, n("Conv", n.in({1, 2, 3, 3}), weights)));
              n.out(n("Conv", n.in({1, 2, 3, 3}), weights));
            }),
            "FusedConv FusedConv Conv");
}

TEST(FuseLayers, DoublePrecisionKeepsItsRoundings) {
  EXPECT_EQ(rewritten([](Net& n) {
              constexpr DType wide = DType::float64;
              n.out(n("Mul", n("Conv", n.in({1, 2, 3}, wide), n.filled({2, 2, 1}, 0.3, wide)),
                      n.scalar(0.7, wide)));
            }),
            "Conv Mul");
}

}  // namespace
}  // namespace firecrest::test
