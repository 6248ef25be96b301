#include <cmath>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

constexpr DType half = DType::float16;

struct Outcome {
  std::string operators;
  Tensor result;
};

Outcome optimize_and_run(const Tensor& feed, const std::function<Variable&(Net&, Variable&)>& build) {
  Graph graph;
  Net net(graph);
  net.out(build(net, net.in(to_dims(feed.shape()), feed.dtype())));
  optimize_graph(graph);
  std::string operators = join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); });
  Session session(std::move(graph), nullptr, false);
  return {operators, run(session, {feed})[0]};
}

TEST(Widening, LayersFuseBetweenOneCastAtEachEnd) {
  for (const DType dtype : {half, DType::bfloat16}) {
    const auto [operators, result] =
        optimize_and_run(tensor_of(dtype, {2, 2}, {1, 2, -3, -4}), [&](Net& n, Variable& x) -> Variable& {
          Variable& sum = n("Add", n("MatMul", x, n.filled({2, 3}, 0.5, dtype)), n.filled({3}, 1, dtype));
          return n("Sqrt", n.transpose(n("Relu", sum), {1, 0}));
        });
    EXPECT_EQ(operators, "Cast Linear Transpose Sqrt Cast");
    const double root = std::sqrt(2.5);
    EXPECT_TRUE(is_close(result, tensor_of(dtype, {3, 2}, {root, 0, root, 0, root, 0}), exact));
  }
}

TEST(Widening, ValuesBetweenOperatorsMayExceedTheNarrowRange) {
  const Tensor x = tensor_of(half, {1}, {300});
  const auto root_of_square = [](Net& n, Variable& x) -> Variable& { return n("Sqrt", n("Mul", x, x)); };
  EXPECT_TRUE(is_close(optimize_and_run(x, root_of_square).result, x, exact));
}

TEST(Widening, AModelsOwnCastStillRounds) {
  const auto [operators, result] = optimize_and_run(
      floats({1}, {2049}),
      [](Net& n, Variable& x) -> Variable& { return n.cast(n("Neg", n.cast(x, half)), DType::float32); });
  EXPECT_EQ(operators, "Cast Cast Neg");
  EXPECT_EQ(values_of(result), Values{-2048});
}

TEST(Widening, ACastToIntegersReadsTheRoundedValue) {
  const auto truncated_sum = [](Net& n, Variable& x) -> Variable& {
    return n.cast(n("Add", x, n.scalar(-0x1p-12, half)), DType::int32);
  };
  EXPECT_EQ(values_of(optimize_and_run(tensor_of(half, {1}, {3}), truncated_sum).result), Values{3});
}

TEST(Widening, ATableIsWidenedOnlyInTheRowsThatArePicked) {
  const auto [operators, result] = optimize_and_run(int64s({3}), [](Net& n, Variable& ids) -> Variable& {
    return n("Neg", n("Gather", n.filled({5, 2}, 4, half), ids));
  });
  EXPECT_EQ(operators, "Gather Cast Neg Cast");
  EXPECT_TRUE(is_close(result, tensor_of(half, {1, 2}, {-4, -4}), exact));
}

TEST(Widening, HalfScalesOfBlocksAreStillPackedWithTheirWeights) {
  Graph graph;
  Net n(graph);
  // Their float32 form is larger than folding would otherwise allow.
  constexpr int64_t depth = 64;
  constexpr int64_t columns = 1 << 18;
  const auto unread = [&](DType dtype, Ints shape) {
    const auto zeros = [](const TensorView& into) { std::ranges::fill(into.bytes(), std::byte{0}); };
    return &n.constant(Constant(dtype, std::move(shape), zeros));
  };
  Variable& weights =
      n.add("DequantizeLinear", {unread(DType::int4, {depth, columns}), unread(half, {depth / 16, columns})},
            {{"axis", int64_t{0}}, {"block_size", int64_t{16}}});
  n.out(n("MatMul", n.in({1, depth}, half), weights));
  RewriteCount count;
  optimize_graph(graph, {.is_for_a_file = true}, count);
  EXPECT_TRUE(has_unfolded_weights(graph));
  optimize_graph(graph);
  EXPECT_EQ(join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); }),
            "Cast com.microsoft.MatMulNBits Cast");
}

}  // namespace
}  // namespace firecrest::test
