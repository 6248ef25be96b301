#include "core/ops/block_quantized.h"

#include "core/kernels/element_bits.h"
#include "tests/core/passes/rewriting.h"
#ifdef __EMSCRIPTEN__
#include "core/cpu/cpu_backend.h"
#endif

namespace firecrest::test {
namespace {

Tensor random_bits(Random& random, Ints shape, DType dtype) {
  Tensor tensor(dtype, std::move(shape));
  for (size_t i = 0; i < tensor.view().count(); ++i) store_bits(tensor.view(), i, random.integer(0, 255));
  return tensor;
}

Tensor bytes(Ints shape, const Values& first) {
  Values values = first;
  values.resize(element_count(shape));
  return tensor_of(DType::uint8, std::move(shape), values);
}

Attributes sizes(int64_t depth, int64_t columns, int64_t block_size, int64_t bits = 4) {
  return {{"K", depth}, {"N", columns}, {"block_size", block_size}, {"bits", bits}};
}

TEST(MatMulNBits, ReadsTheLowBitsFirstAndCentresThem) {
  const Tensor a = floats({1, 2}, {1, 10});
  const Tensor scale = floats({1}, {0.5});
  const auto product = [&](int64_t bits, const Values& weights) {
    return values_of(
        result_of({matmul_n_bits, {a, bytes({1, 1, 2 * bits}, weights), scale}, sizes(2, 1, 16, bits)}));
  };
  EXPECT_EQ(product(4, {0xB9}), Values{15.5});
  EXPECT_EQ(product(2, {0b1100}), Values{4});
  EXPECT_EQ(product(8, {130, 127}), Values{-4});
}

TEST(MatMulNBits, TakesZeroPointsGroupsAndABias) {
  const Tensor a = floats({17}, Values(17, 1));
  const Tensor weights = bytes({1, 2, 8}, {});
  const Tensor scales = floats({2}, {1, 100});
  const auto product = [&](Operand zero_points, Operand groups) {
    return values_of(result_of(
        {matmul_n_bits, {a, weights, scales, zero_points, groups, floats({1}, {0.5})}, sizes(17, 1, 16)}));
  };
  EXPECT_EQ(product(bytes({1}, {0x21}), {}), Values{-215.5});
  EXPECT_EQ(product(floats({2}, {0.5, -1}), {}), Values{92.5});
  EXPECT_EQ(product(bytes({1}, {0x21}), tensor_of(DType::int32, {17}, Values(17, 1))), Values{-3399.5});
}

TEST(MatMulNBits, RefusesWeightsOfAnotherSize) {
  const OperatorCase wrong{
      matmul_n_bits, {floats({2}, {1, 1}), bytes({7}, {}), floats({1}, {1})}, sizes(2, 1, 16)};
  EXPECT_NE(error_of([&] { graph_of(wrong, true); }).find("B must have 8 elements"), std::string::npos);
}

TEST(GatherBlockQuantized, UnpacksRowsAndGivesZerosOutOfRange) {
  const Tensor result = result_of({gather_block_quantized,
                                   {bytes({2, 1}, {0x21, 0xF8}), int64s({-1, 0, 2}), floats({2, 1}, {1, 10})},
                                   {{"block_size", 16}}});
  EXPECT_TRUE(is_close(result, floats({3, 2}, {0, 70, -7, -6, 0, 0}), exact));
}

TEST(BlockWeights, DequantizeLinearBeforeMatMulBecomesMatMulNBits) {
  for (int variant = 0; variant < 16; ++variant) {
    const DType dtype = variant & 1 ? DType::int4 : DType::uint4;
    const bool is_transposed = variant & 2;
    const int64_t block_size = variant & 4 ? 48 : 32;
    const auto shape = [&](int64_t depth) { return is_transposed ? Ints{5, depth} : Ints{depth, 5}; };
    const auto build = [&](Net& net) {
      const Ints blocks = shape((69 + block_size - 1) / block_size);
      Variable& weights =
          net.add("DequantizeLinear",
                  {&net.constant(Constant(random_bits(net.random, shape(69), dtype))), &net.weights(blocks),
                   variant & 8 ? &net.constant(Constant(random_bits(net.random, blocks, dtype))) : nullptr},
                  {{"axis", int64_t{is_transposed}}, {"block_size", block_size}});
      net.out(net("MatMul", net.in({batch(), 69}), is_transposed ? net.transpose(weights, {1, 0}) : weights));
    };
    EXPECT_EQ(rewritten(build), matmul_n_bits) << variant;
  }
}

#ifdef __EMSCRIPTEN__
TEST(MatMulNBitsStep, MatchesTheReference) {
  Random random;
  for (int trial = 0; trial < 45; ++trial) {
    const int64_t bits = 2 << trial % 3;
    const int64_t block_size = 16 << random.integer(0, 5);
    const int64_t depth = trial == 0 ? 0 : random.integer(1, 600);
    const int64_t columns = random.integer(1, 35);
    const int64_t blocks = (depth + block_size - 1) / block_size;
    const Operand zero_points[] = {
        {},
        constant(random_bits(random, {columns, (blocks * bits + 7) / 8}, DType::uint8)),
        constant(random.tensor({columns * blocks}, DType::float32, 0, 1 << bits))};
    const OperatorCase product{
        matmul_n_bits,
        {random.tensor({1, 1, depth}),
         constant(random_bits(random, {columns, blocks, block_size * bits / 8}, DType::uint8)),
         constant(random.tensor({columns, blocks}, DType::float32, -0.2 / (1 << bits), 0.2 / (1 << bits))),
         zero_points[trial / 3 % 3],
         {},
         trial % 2 ? constant(random.tensor({columns})) : Operand()},
        sizes(depth, columns, block_size, bits)};
    EXPECT_TRUE(tuned_matches_reference(
        product, {}, {{random.tensor({3, 1, depth})}, {random.tensor({2, trial % 5 ? 3 : 67, depth})}}))
        << trial;
  }
}

TEST(MatMulNBitsStep, KeepsTheSignsOfInfinities) {
  Random random;
  for (const int64_t bits : {2, 4, 8}) {
    const Tensor a = random.tensor({2, 40});
    a.elements<float>()[77] = INFINITY;
    const Tensor fields = random_bits(random, {19, 2, 4 * bits}, DType::uint8);
    EXPECT_TRUE(tuned_matches_reference(
        {matmul_n_bits, {a, constant(fields), constant(random.tensor({19, 2}))}, sizes(40, 19, 32, bits)}));
  }
}

TEST(MatMulNBitsStep, TakesAnInputOfUnknownRankAndStillChecksTheWeights) {
  const auto session_with = [](int64_t columns) {
    Graph graph;
    Net n(graph);
    n.out(n.add(matmul_n_bits,
                {&graph.add_input("a", {DType::float32}), &n.constant(Constant(bytes({1, 1, 8}, {0xa9}))),
                 &n.filled({1}, 0.5)},
                sizes(2, columns, 16)));
    return std::make_unique<Session>(std::move(graph), make_cpu_backend(1), true);
  };
  const std::unique_ptr<Session> session = session_with(1);
  EXPECT_EQ(session->stats().reference_steps, 0U);
  EXPECT_EQ(values_of(run(*session, {floats({1, 2}, {1, 10})})[0]), Values{10.5});
  EXPECT_NE(error_of([&] { session_with(900); }).find("B must have 7200 elements"), std::string::npos);
}

TEST(GatherBlockQuantizedStep, MatchesTheReference) {
  Random random;
  const std::pair<DType, int64_t> forms[] = {
      {DType::int4, 4}, {DType::uint4, 4}, {DType::uint8, 2}, {DType::uint8, 4}, {DType::uint8, 8}};
  for (const auto& [dtype, bits] : forms) {
    const int64_t packing = dtype == DType::uint8 ? 8 / bits : 1;
    const Operand zero_points = constant(random_bits(random, {5, 2, (3 + packing - 1) / packing}, dtype));
    for (const Operand& zeros : {Operand(), zero_points}) {
      EXPECT_TRUE(tuned_matches_reference(
          {gather_block_quantized,
           {constant(random_bits(random, {5, 2, 37 / packing}, dtype)), int64s({2, 3}, {4, 0, -5, 5, -6, 1}),
            constant(random.tensor({5, 2, 3})), zeros},
           {{"bits", bits}, {"block_size", 16}, {"quantize_axis", -1}}}));
    }
  }
}
#endif

}  // namespace
}  // namespace firecrest::test
