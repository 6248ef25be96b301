#include <gmock/gmock.h>

#include "core/ops/registry.h"
#include "core/passes/folding_budget.h"
#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

TEST(Folding, ConstantsFoldAndOpenTheWayForFusions) {
  EXPECT_EQ(rewritten([](Net& n) {
              n.out(n("MatMul", n.in({2, 90}), n("Transpose", n("Neg", n.weights({80, 90})))));
            }),
            "Linear");
}

TEST(Folding, SizesThatMayOverflowInt32AreLeftToWrap) {
  Graph graph;
  Net n(graph);
  Variable& huge = n("Mul", n("Shape", n.in({batch()})), n.ints({1 << 30}));
  n.out(n.add("Cast", {&n.add("Cast", {&huge}, {{"to", int64_t{6}}})}, {{"to", int64_t{7}}}));
  Session session(std::move(graph), nullptr, true);
  EXPECT_EQ(values_of(run(session, {n.random.tensor({6})})[0]), Values{INT32_MIN});
}

TEST(Folding, ForAFileALargeResultThatFailsNamesItsNodeAtOnce) {
  Graph graph;
  Net n(graph);
  n.out(n("Gather", n.weights({2, 5000}), n.ints({7})));
  RewriteCount count;
  EXPECT_THAT(error_of([&] { optimize_graph(graph, {}, count); }),
              testing::HasSubstr("Gather node: Index 7"));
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

TEST(Folding, AShapeThatDependsOnSmallConstantsFolds) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& range = n.squeeze(n("NonZero", n.filled({5}, 1)), {0});
              n.out(n("Add", n.in({5}), n.cast(range, DType::float32)));
              n.out(n("NonZero", n.filled({2, 2}, 0)));
            }),
            "Add");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("NonZero", n.weights({20000}))); }), "NonZero");
}

TEST(Folding, ForAFileAShapeThatDependsOnDataFoldsOnlyWithoutGrowth) {
  for (const double value : {0, 1}) {
    Graph graph;
    Net n(graph);
    n.out(n("NonZero", n.filled({1000}, value, DType::boolean)));
    RewriteCount count;
    optimize_graph(graph, {}, count);
    EXPECT_EQ(graph.operator_count(), value == 0 ? 0U : 1U);
  }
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

/// A column and a row of a few bytes each make a large constant.
Variable& outer_sum(Net& n, int64_t size) { return n("Add", n.weights({size, 1}), n.weights({1, size})); }

std::string left_by_folding(const std::function<void(Net&)>& build) {
  Graph graph;
  Net n(graph);
  build(n);
  optimize_graph(graph);
  tune_graph(graph, true);
  return join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); });
}

TEST(Folding, ACostlyOperatorOnConstantsIsLeftToTheRun) {
  const auto convolved = [](int64_t size) {
    return left_by_folding([&](Net& n) {
      Variable& image = n("Reshape", outer_sum(n, size), n.ints({1, 1, size, size}));
      Variable& filter = n("Reshape", outer_sum(n, size / 2), n.ints({1, 1, size / 2, size / 2}));
      n.out(n("Conv", image, filter));
    });
  };
  EXPECT_EQ(convolved(8), "");
  EXPECT_THAT(convolved(500), testing::HasSubstr("Conv"));
}

TEST(Folding, EachCostlyOperatorIsInTheRegistryAndCanBeFolded) {
  for (const std::string_view type : matrix_products)
    EXPECT_TRUE(operator_named(type).reference_kernel != nullptr) << type;
  for (const std::string_view type : quadratic_operators)
    EXPECT_TRUE(operator_named(type).reference_kernel != nullptr) << type;
}

TEST(Folding, NoKernelOfACostlyFamilyIsFoldedForFree) {
  for (const OpDef& def : all_operators()) {
    const bool is_listed =
        std::ranges::count(matrix_products, def.type) + std::ranges::count(quadratic_operators, def.type) > 0;
    if (!def.reference_kernel || is_listed) continue;
    EXPECT_THAT(
        std::string(def.name),
        testing::Not(testing::ContainsRegex("MatMul|Gemm|^Linear$|Conv|Pool|Attention|LSTM|Tree|SVM")));
  }
}

TEST(Folding, ALowRankProductOfWeightsIsFolded) {
  EXPECT_EQ(left_by_folding([](Net& n) {
              n.out(n("MatMul", n.in({1, 8192}), n("MatMul", n.weights({8192, 16}), n.weights({16, 8192}))));
            }),
            "Linear");
}

TEST(Folding, EachReadOfALazyConstantIsCharged) {
  const auto after_reads = [](int reads) {
    return left_by_folding([&](Net& n) {
      // Each read gives a lazy result too, so this test computes nothing.
      Variable& table = n("Expand", n.weights({1, 1 << 13}), n.ints({1 << 11, 1 << 13}));
      for (int row = 0; row < reads; ++row) n.out(n("Gather", table, n.ints({row})));
    });
  };
  EXPECT_EQ(after_reads(3), "");
  // Four fit the budget of the passes, and four more that of the layout.
  EXPECT_EQ(after_reads(10), "Gather Gather");
}

}  // namespace
}  // namespace firecrest::test
