#include <gmock/gmock.h>

#include <cmath>

#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

const Tensor matrix = floats({2, 3}, {1, 2, 3, 4, 5, 6});

TEST(MatMul, AVectorLosesItsAxis) {
  const Tensor three = floats({3}, {100, 10, 1});
  EXPECT_TRUE(is_close(result_of({"MatMul", {matrix, three}}), floats({2}, {123, 456})));
  EXPECT_TRUE(is_close(result_of({"MatMul", {floats({2}, {10, 1}), matrix}}), floats({3}, {14, 25, 36})));
  EXPECT_TRUE(is_close(result_of({"MatMul", {three, three}}), floats({}, {10101})));
}

TEST(MatMul, BroadcastsTheBatchesOfBothOperands) {
  const Tensor y =
      result_of({"MatMul", {floats({2, 1, 1, 2}, {1, 2, 3, 4}), floats({3, 2, 1}, {1, 0, 0, 1, 10, 1})}});
  EXPECT_TRUE(is_close(y, floats({2, 3, 1, 1}, {1, 2, 12, 3, 4, 34})));
}

TEST(MatMul, AnEmptyInnerDimensionGivesZeros) {
  EXPECT_EQ(values_of(result_of({"MatMul", {floats({2, 0}, {}), floats({0, 1}, {})}})), (Values{0, 0}));
}

TEST(MatMul, IntegersStayExactPastTheDigitsOfADouble) {
  constexpr int64_t large = (int64_t{1} << 60) + 1;
  const std::vector<Operand> operands = {int64s({1, 2}, {large, 1}), int64s({2, 1}, {-3, 1})};
  for (const char* type : {"MatMul", "Gemm"})
    EXPECT_TRUE(is_close(result_of({type, operands}), int64s({1, 1}, {1 - 3 * large})));
}

TEST(MatMul, FollowsSymbolicSizes) {
  Graph graph;
  const Dim batch = Dim::symbol("batch");
  const Dim tokens = Dim::symbol("tokens");
  EXPECT_EQ(
      Builder(graph).add("MatMul", {&input(graph, {batch, 1, tokens, 4}), &input(graph, {12, 4, 5})}).shape(),
      (Dims{batch, 12, tokens, 5}));
}

TEST(MatMul, RejectsShapesThatDoNotMeet) {
  EXPECT_THAT(error_of([] { result_of({"MatMul", {matrix, matrix}}); }),
              HasSubstr("[2, 3] and [2, 3] give 3 and 2"));
  EXPECT_THAT(
      error_of([] { result_of({"MatMul", {Random().tensor({2, 1, 1}), Random().tensor({3, 1, 1})}}); }),
      HasSubstr("cannot be broadcast"));
}

TEST(Gemm, TransposesScalesAndBroadcastsC) {
  const Tensor y = result_of({"Gemm",
                              {matrix, floats({1, 2}, {10, 1}), floats({3, 1}, {1, 2, 3})},
                              {{"transA", 1}, {"transB", 1}, {"alpha", 2.0F}, {"beta", -1.0F}}});
  EXPECT_TRUE(is_close(y, floats({3, 1}, {27, 48, 69})));
}

TEST(Gemm, ABetaOfZeroHidesC) {
  const Tensor two = floats({1, 1}, {2});
  EXPECT_EQ(values_of(result_of({"Gemm", {two, two, floats({}, {NAN})}, {{"beta", 0.0F}}})), (Values{4}));
}

TEST(Gemm, RejectsACThatWouldEnlargeTheResult) {
  const Tensor two = floats({1, 1}, {2});
  EXPECT_THAT(error_of([&] { result_of({"Gemm", {two, two, matrix}}); }),
              HasSubstr("C must broadcast to [1, 1], but has shape [2, 3]"));
}

TEST(Linear, AddsItsBiasAndClampsInEitherWeightLayout) {
  EXPECT_EQ(values_of(result_of(
                {"Linear", {floats({2}, {10, 1}), matrix, floats({3}, {-20, 1, 1})}, {{"min", 0.0F}}})),
            (Values{0, 26, 37}));
  EXPECT_EQ(values_of(result_of(
                {"Linear", {floats({3}, {100, 10, 1}), matrix}, {{"transposed", 1}, {"max", 200.0F}}})),
            (Values{123, 200}));
}

TEST(Linear, RejectsABiasThatWouldBroadcast) {
  EXPECT_THAT(error_of([] { result_of({"Linear", {floats({2}, {1, 1}), matrix, floats({1}, {1})}}); }),
              HasSubstr("B must have shape [3], not [1]"));
}

}  // namespace
}  // namespace firecrest::test
