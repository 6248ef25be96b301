#include <gmock/gmock.h>

#include "core/passes/driver.h"
#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

TEST(Folding, ConstantsFoldAndOpenTheWayForFusions) {
  EXPECT_EQ(rewritten([](Net& n) {
              n.out(n("MatMul", n.in({2, 90}), n("Transpose", n("Neg", n.weights({80, 90})))));
            }),
            "Linear");
}

TEST(Folding, ALargeResultStaysLazy) {
  Graph graph;
  Net n(graph);
  int fills = 0;
  const auto fill = [&](const TensorView& into) {
    ++fills;
    std::ranges::fill(into.elements<float>(), 2.0F);
  };
  n.out(n("Neg", n.constant(Constant(DType::float32, {100, 100}, fill))));
  optimize_graph(graph);
  EXPECT_EQ(fills, 0);
  EXPECT_EQ(values_of(graph.outputs()[0].variable->constant()->load()), Values(10000, -2));
}

TEST(Folding, AResultFarLargerThanItsInputsIsNotStored) {
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Expand", n.weights({600}), n.ints({600, 600}))); }), "Expand");
}

TEST(Folding, GeneratedWeightsFoldAtAnySize) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& weights = n("Expand", n.weights({600}), n.ints({600, 600}));
              n.out(n("MatMul", n.in({1, 600}), n("Transpose", n("Mul", weights, n.number(2)))));
            }),
            "Linear");
}

TEST(Folding, ShapeArithmeticNoLongerReadsTheTensor) {
  EXPECT_EQ(
      rewritten([](Net& n) {
        Variable& conv = n.conv(n.in({batch(), 2, 3, 3}), 4);
        Variable& rows = n("Mul", n("Gather", n("Shape", conv), n.ints({0})), n.ints({4}));
        n.out(n("Reshape", n("Relu", conv), n.add("Concat", {&rows, &n.ints({-1})}, {{"axis", int64_t{0}}})));
      }),
      "FusedConv Sizes Reshape");
}

TEST(Simplify, NoOpsGoEvenBeforeAnOutput) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& cast = n.add("Cast", {&n("Identity", n.in({2, 3}))}, {{"to", int64_t{1}}});
              n.out(n("Expand", n.reshape(cast, {2, 3}), n.ints({1, 3})));
            }),
            "");
}

TEST(Simplify, TransposesMergeAndOnlyTheIdentityGoes) {
  const auto twice = [](const Ints& inner, const Ints& outer) {
    return rewritten([&](Net& n) { n.out(n.transpose(n.transpose(n.in({2, 2, 2}), inner), outer)); });
  };
  EXPECT_EQ(twice({1, 2, 0}, {2, 0, 1}), "");
  EXPECT_EQ(twice({1, 2, 0}, {0, 2, 1}), "Transpose");
}

TEST(Simplify, VariadicsBecomeChainsAndSquaresProducts) {
  EXPECT_EQ(rewritten([](Net& n) { n.out(n.add("Max", {&n.in({2, 1}), &n.in({3}), &n("Sum", n.in({}))})); }),
            "Max Max");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Pow", n.in({3}), n.number(2))); }), "Mul");
}

TEST(Driver, DeadCodeIsRemoved) {
  Graph graph;
  Net n(graph);
  Variable& x = n.in({2});
  n("Neg", n("Abs", x));
  n.out(n("Relu", x));
  remove_dead_code(graph);
  EXPECT_EQ(graph.operator_count(), 1U);
}

TEST(Driver, ARuleThatGivesUpLeavesNothingBehind) {
  Graph graph;
  Net n(graph);
  n.out(n("Relu", n.in({2})));
  const Rule rules[] = {{"gives_up", [](const Operator& op, Builder& b) {
                           b.add("Neg", {&op.input(0)});
                           return no_change;
                         }}};
  EXPECT_EQ(rewrite(graph, rules), 0U);
  EXPECT_EQ(graph.operator_count(), 1U);
}

TEST(Driver, AVeryDeepGraphNeedsNoRecursion) {
  Graph graph;
  Net n(graph);
  Variable* value = &n.in({2});
  for (int i = 0; i < 10000; ++i) value = &n("Identity", n("Neg", *value));
  n.out(*value);
  Session session(std::move(graph), nullptr, true);
  EXPECT_EQ(session.stats().optimized_operators, 10000U);
  EXPECT_TRUE(is_close(run(session, {floats({2}, {1, 2})})[0], floats({2}, {1, 2})));
}

std::string channels_last(const std::function<void(Net&)>& build) {
  return rewritten(build, Layout::channels_last);
}

TEST(Layout, ANetworkTransposesOnlyAtItsInput) {
  EXPECT_EQ(
      channels_last([](Net& n) {
        Variable& stem = n("Sigmoid", n.conv(n.in({batch(), 2, 6, 5}), 3));
        Variable& pooled = n.add("MaxPool", {&stem}, {{"kernel_shape", Ints{2, 2}}});
        Variable& excited = n("Mul", pooled, n("GlobalAveragePool", pooled));
        Variable& block = n("Add", n.conv(excited, 3), pooled);
        n.out(n("Flatten", n("GlobalAveragePool", block)));
      }),
      "Transpose ConvNhwc Sigmoid MaxPoolNhwc ReduceMean Mul ConvNhwc ReduceMean Squeeze Unsqueeze Flatten");
}

TEST(Layout, ConstantsOfAnyRankFollowTheImage) {
  for (const Ints& shape : {Ints{}, Ints{3}, Ints{3, 1}, Ints{3, 1, 1}, Ints{2, 1, 3, 3}}) {
    EXPECT_EQ(
        channels_last([&](Net& n) { n.out(n("Sub", n.weights(shape), n.conv(n.in({1, 2, 3, 3}), 3))); }),
        "Transpose ConvNhwc Sub Transpose");
  }
}

TEST(Layout, AnOperandInAnotherLayoutOrOfHigherRankStopsTheSinking) {
  EXPECT_EQ(channels_last([](Net& n) { n.out(n("Sub", n.conv(n.in({1, 2, 3, 3}), 3), n.in({3, 3}))); }),
            "Transpose ConvNhwc Transpose Sub");
  EXPECT_EQ(channels_last(
                [](Net& n) { n.out(n("Sub", n.conv(n.in({1, 2, 3, 3}), 3), n.weights({2, 1, 1, 1, 3}))); }),
            "Transpose ConvNhwc Transpose Sub");
}

TEST(Layout, ConcatAndReductionsFollowOnEveryAxis) {
  for (int64_t axis = -4; axis < 4; ++axis) {
    for (const int64_t keepdims : {0, 1}) {
      EXPECT_THAT(channels_last([&](Net& n) {
                    Variable& conv = n.conv(n.in({2, 2, 4, 5}), 3);
                    Variable& joined = n.add("Concat", {&conv, &n("Neg", conv)}, {{"axis", axis}});
                    n.out(n.add("ReduceSum", {&joined, &n.ints({axis})}, {{"keepdims", keepdims}}));
                  }),
                  testing::StartsWith("Transpose ConvNhwc Neg Concat ReduceSum"));
    }
  }
}

TEST(Layout, OneDimensionalWindowsRunAsImagesOfOneRow) {
  EXPECT_EQ(channels_last([](Net& n) {
              Variable& conv = n.conv(n.in({batch(), 2, 9}), 3);
              n.out(n.add("AveragePool", {&conv},
                          {{"kernel_shape", Ints{3}}, {"strides", Ints{2}}, {"pads", Ints{1, 0}}}));
            }),
            "Transpose Unsqueeze ConvNhwc Squeeze Unsqueeze AveragePoolNhwc Squeeze Transpose");
}

TEST(Layout, ASingleElementNeitherSinksForEverNorLendsItsOrder) {
  EXPECT_EQ(channels_last([](Net& n) {
              n.out(n("Add", n.transpose(n.in({1, 1, 1}), {0, 2, 1}), n.weights({1, 1, 1, 2})));
            }),
            "Squeeze Unsqueeze Add");
  EXPECT_EQ(
      channels_last([](Net& n) {
        n.out(n("Add", n.transpose(n.in({2, 3, 4}), {0, 2, 1}), n("Conv", n.in({1, 2, 3}), n.in({1, 2, 3}))));
      }),
      "Transpose Conv Add");
}

TEST(Driver, RulesThatNeverRestAreAnError) {
  Graph graph;
  Net n(graph);
  n.out(n("Relu", n.in({2})));
  const Rule rules[] = {
      {"again", [](const Operator& op, Builder& b) -> Replacement { return b.add("Relu", {&op.input(0)}); }}};
  EXPECT_THAT(error_of([&] { rewrite(graph, rules); }), testing::HasSubstr("does not come to an end"));
}

}  // namespace
}  // namespace firecrest::test
