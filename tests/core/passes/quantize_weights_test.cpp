#include "core/passes/quantize_weights.h"

#include <cmath>

#include "core/graph/copy.h"
#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using enum QuantizationScheme;

double relative_error(const Tensor& actual, const Tensor& expected) {
  const Values got = values_of(actual);
  const Values want = values_of(expected);
  double error = 0;
  double norm = 0;
  for (size_t i = 0; i < want.size(); ++i) {
    error += (got[i] - want[i]) * (got[i] - want[i]);
    norm += want[i] * want[i];
  }
  return std::sqrt(error / norm);
}

struct Outcome {
  std::vector<QuantizedWeight> weights;
  /// Of the first output.
  double error;
};

Outcome quantize(WeightQuantization quantization, const Tensor& feed,
                 const std::function<Variable&(Net&, Variable&)>& build) {
  Graph graph;
  Net net(graph);
  net.out(build(net, net.in(to_dims(feed.shape()), feed.dtype())));
  Session before(copy_graph(graph), nullptr, false);
  RewriteCount count;
  optimize_graph(graph, {}, count);
  std::vector<QuantizedWeight> weights = quantize_weights(graph, quantization);
  Session after(std::move(graph), nullptr, true);
  return {std::move(weights), relative_error(run(after, {feed})[0], run(before, {feed})[0])};
}

Tensor identity_matrix(int64_t size) {
  Values values(size * size);
  for (int64_t i = 0; i < size; ++i) values[i * size + i] = 1;
  return floats({size, size}, values);
}

/// Rounding uniform values to so many equal steps leaves an error of one over their number.
constexpr std::pair<QuantizationScheme, double> steps_of[] = {{int8, 254}, {int8_dynamic, 254}, {int4, 15}};

TEST(QuantizeWeights, TheReportedErrorIsThatOfTheWeightsAsTheyRun) {
  for (const auto& [scheme, steps] : steps_of) {
    // 70 rows leave the last block part empty.
    const auto [weights, error] =
        quantize({scheme}, identity_matrix(70), [](Net& n, Variable& x) -> Variable& {
          return n.add("Gemm", {&x, &n.weights({33, 70})}, {{"transB", int64_t{1}}});
        });
    ASSERT_EQ(weights.size(), 1U);
    EXPECT_EQ(weights[0].count, 33U * 70);
    EXPECT_NEAR(std::sqrt(weights[0].squared_error / weights[0].squared_norm), error, 1e-6);
    EXPECT_LT(error, 1.05 / steps);
  }
}

TEST(QuantizeWeights, RoundsTablesOfAnyWidth) {
  for (const auto& [scheme, steps] : steps_of) {
    for (const int64_t width : {160, 150, 64}) {
      const Outcome outcome = quantize(
          {scheme}, int64s({2, 3}, {0, 39, -1, 7, 7, 20}),
          [&](Net& n, Variable& ids) -> Variable& { return n("Gather", n.weights({40, width}), ids); });
      EXPECT_EQ(outcome.weights.size(), 1U);
      EXPECT_LT(outcome.error, 1.2 / (width == 160 ? steps : 254));
    }
  }
}

TEST(QuantizeWeights, FusedConvolutionsGetEightBitsInEveryScheme) {
  for (const char* type : {"Conv", "ConvTranspose"}) {
    const Outcome outcome =
        quantize({int4}, Random().tensor({1, 12, 6, 6}), [&](Net& n, Variable& x) -> Variable& {
          return n("Relu", n.add(type, {&x, &n.weights({12, 12, 3, 3}), &n.weights({12})}));
        });
    EXPECT_EQ(outcome.weights.size(), 1U);
    EXPECT_LT(outcome.error, 1.5 / 254);
  }
}

TEST(QuantizeWeights, FindsWeightsBehindCastsAndRoundsSharedOnesOnce) {
  const Outcome outcome = quantize({int8}, identity_matrix(64), [](Net& n, Variable& x) -> Variable& {
    Variable& weights =
        n.cast(n.constant(Constant(n.random.tensor({64, 64}, DType::float16))), DType::float32);
    return n("MatMul", n("Tanh", n("MatMul", x, weights)), weights);
  });
  EXPECT_EQ(outcome.weights.size(), 1U);
  EXPECT_LT(outcome.error, 2.0 / 254);
}

TEST(QuantizeWeights, ZerosStayExactAndSmallOrInfiniteWeightsAreLeftAlone) {
  for (const auto& [scheme, steps] : steps_of) {
    const Outcome outcome = quantize({scheme}, identity_matrix(32), [](Net& n, Variable& x) -> Variable& {
      Variable& flat = n("Tanh", n("MatMul", n("Exp", x), n.filled({32, 32}, INFINITY)));
      return n("MatMul", n("Add", flat, n("MatMul", x, n.filled({32, 32}, 0))), n.weights({32, 4}));
    });
    EXPECT_EQ(outcome.weights.size(), 1U);
    EXPECT_LT(outcome.error, 1e-6);
  }
}

TEST(QuantizeWeights, LeavesRecurrentWeightsNarrowAndRoundsProductsOfUnknownRank) {
  Graph graph;
  Net n(graph);
  constexpr DType half = DType::float16;
  n.out(n.add("RNN",
              {&n.in({1, 1, 40}, half), &n.filled({1, 40, 40}, 1, half), &n.filled({1, 40, 40}, 2, half)},
              {{"hidden_size", int64_t{40}}}));
  n.out(n("MatMul", graph.add_input("unranked", {DType::float32}), n.weights({40, 40})));
  RewriteCount count;
  optimize_graph(graph, {}, count);
  EXPECT_EQ(quantize_weights(graph, {int8_dynamic}).size(), 1U);
  optimize_graph(graph, {}, count);
  EXPECT_EQ(join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); }),
            "Cast Cast Cast RNN Cast DynamicQuantizeLinear QuantizedMatMul");
}

}  // namespace
}  // namespace firecrest::test
