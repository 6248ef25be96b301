#include <cmath>

#include "tests/core/cpu/step_inputs.h"

namespace firecrest::test {
namespace {

TEST(LinearStep, MatchesOnSeededShapesInBothWeightLayouts) {
  Random random;
  for (int trial = 0; trial < 80; ++trial) {
    const int64_t depth = random.integer(0, 20);
    const int64_t columns = random.integer(1, 20);
    const int64_t transposed = random.integer(0, 1);
    OperatorCase test_case{
        "Linear",
        {whole_floats(random, {2, random.integer(1, 7), depth}),
         constant(whole_floats(random, transposed ? Ints{columns, depth} : Ints{depth, columns}))},
        {{"transposed", transposed}}};
    if (random.integer(0, 1)) test_case.operands.push_back(constant(whole_floats(random, {columns})));
    if (random.integer(0, 1)) test_case.attributes.set("min", 0.0F).set("max", 6.0F);
    ASSERT_TRUE(tuned_matches_reference(test_case, exact, {{whole_floats(random, {1, 1, depth})}}))
        << ", trial " << trial;
  }
}

TEST(LinearStep, TakesAVectorAndAnEmptyInnerDimension) {
  Random random;
  for (const int64_t depth : {0, 300}) {
    EXPECT_TRUE(
        tuned_matches_reference({"Linear",
                                 {whole_floats(random, {depth}), constant(whole_floats(random, {depth, 70})),
                                  constant(whole_floats(random, {70}))}},
                                exact));
  }
}

TEST(LinearStep, AddsTheResidualForEveryNumberOfRows) {
  Random random;
  for (const int64_t rows : {1, 2, 3, 4, 5, 6, 7, 13, 250}) {
    EXPECT_TRUE(
        tuned_matches_reference({"Linear",
                                 {whole_floats(random, {rows, 9}), constant(whole_floats(random, {9, 77})),
                                  whole_floats(random, {77}), whole_floats(random, {rows, 77})},
                                 {{"min", -5.0F}}},
                                exact))
        << rows;
  }
}

TEST(LinearStep, MatchesWhereItReadsTheNextBlockOfWeightsAhead) {
  Random random;
  // The last block is whole, short, or has a narrow panel.
  for (const int64_t columns : {256, 264, 269}) {
    EXPECT_TRUE(tuned_matches_reference(
        {"Linear", {whole_floats(random, {58, 400}), constant(whole_floats(random, {400, columns}))}}, exact))
        << columns;
  }
}

TEST(LinearStep, KeepsNanToItsOwnRow) {
  const Tensor x = floats({3, 1}, {1, NAN, INFINITY});
  for (const int64_t columns : {2, 9}) {
    EXPECT_TRUE(
        tuned_matches_reference({"Linear", {x, constant(Random().tensor({1, columns}))}, {{"min", 0.0F}}}));
  }
}

TEST(MatMulStep, MatchesOnVectorsBatchesAndBlockEdges) {
  const std::pair<Ints, Ints> shapes[] = {
      {{5}, {5}},
      {{5}, {2, 5, 9}},
      {{2, 3, 5}, {5}},
      {{2, 1, 3, 4}, {3, 4, 5}},
      {{3, 4}, {2, 4, 8}},
      {{2, 3, 4}, {1, 1, 4, 5}},
      {{2, 3, 0}, {2, 0, 9}},
      {{3, 33, 32}, {3, 32, 33}},
      {{131, 256}, {256, 13}},
      {{6, 515}, {515, 21}},
  };
  Random random;
  for (const auto& [a, b] : shapes) {
    EXPECT_TRUE(
        tuned_matches_reference({"MatMul", {whole_floats(random, a), whole_floats(random, b)}}, exact))
        << to_string(a) << to_string(b);
  }
}

TEST(MatMulStep, MatchesOnSeededShapesThatChangeBetweenRuns) {
  Random random;
  const auto operands = [&] {
    const int64_t depth = random.integer(1, 12);
    return std::vector{random.tensor({random.integer(1, 3), 1, random.integer(1, 10), depth}),
                       random.tensor({random.integer(1, 3), depth, random.integer(1, 18)})};
  };
  for (int trial = 0; trial < 30; ++trial) {
    const std::vector<Tensor> first = operands();
    ASSERT_TRUE(tuned_matches_reference({"MatMul", {first[0], first[1]}}, {}, {operands(), operands()}))
        << ", trial " << trial;
  }
}

TEST(GemmStep, MatchesForEveryTranspositionAndShapeOfC) {
  Random random;
  for (const int64_t transposed : {0, 1, 2, 3}) {
    const Tensor a = whole_floats(random, transposed & 1 ? Ints{260, 6} : Ints{6, 260});
    const Tensor b = whole_floats(random, transposed & 2 ? Ints{11, 260} : Ints{260, 11});
    const Attributes attributes = {
        {"transA", transposed & 1}, {"transB", transposed / 2}, {"alpha", 0.5F}, {"beta", -2.0F}};
    EXPECT_TRUE(tuned_matches_reference({"Gemm", {a, b}, attributes}, exact));
    for (const Ints& c : {Ints{}, Ints{1}, Ints{11}, Ints{6, 1}, Ints{1, 11}, Ints{6, 11}}) {
      EXPECT_TRUE(tuned_matches_reference({"Gemm", {a, b, whole_floats(random, c)}, attributes}, exact))
          << to_string(c);
    }
    EXPECT_TRUE(tuned_matches_reference(
        {"Gemm", {a, b, floats({}, {NAN})}, Attributes(attributes).set("beta", 0.0F)}, exact));
  }
}

}  // namespace
}  // namespace firecrest::test
