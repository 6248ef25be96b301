#include <gmock/gmock.h>

#include <cmath>

#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

const std::vector<Operand> batch_operands = {floats({2, 2}, {1, 10, 3, 30}), floats({2}, {1, 2}),
                                             floats({2}, {0, 5}), floats({2}, {1, 20}), floats({2}, {4, 25})};

TEST(BatchNormalization, UsesTheGivenStatistics) {
  EXPECT_EQ(values_of(result_of({"BatchNormalization", batch_operands, {{"epsilon", 0.0F}}})),
            (Values{0, 1, 1, 9}));
}

TEST(BatchNormalization, InTrainingUsesTheBatchAndUpdatesTheStatistics) {
  const auto outputs = run_reference({"BatchNormalization",
                                      batch_operands,
                                      {{"epsilon", 0.0F}, {"momentum", 0.75F}, {"training_mode", 1}},
                                      3});
  EXPECT_EQ(values_of(outputs[0]), (Values{-1, 3, 1, 7}));
  EXPECT_EQ(values_of(outputs[1]), (Values{1.25, 20}));
  EXPECT_EQ(values_of(outputs[2]), (Values{3.25, 43.75}));
}

TEST(BatchNormalization, RejectsStatisticsOfAnotherLengthOrOutsideTraining) {
  std::vector<Operand> operands = batch_operands;
  operands[4] = floats({1}, {1});
  EXPECT_THAT(error_of([&] { result_of({"BatchNormalization", operands}); }),
              HasSubstr("input_var must have shape [2], not [1]"));
  EXPECT_THAT(error_of([] { result_of({"BatchNormalization", batch_operands, {}, 3}); }),
              HasSubstr("training_mode = 1"));
}

TEST(LayerNormalization, BroadcastsScaleAndBiasAndReportsItsStatistics) {
  const auto outputs =
      run_reference({"LayerNormalization",
                     {floats({2, 2}, {1, 3, 8, 0}), floats({2, 1}, {1, 10}), floats({}, {5})},
                     {{"epsilon", 0.0F}},
                     3});
  EXPECT_EQ(values_of(outputs[0]), (Values{4, 6, 15, -5}));
  EXPECT_TRUE(is_close(outputs[1], floats({2, 1}, {2, 4})));
  EXPECT_TRUE(is_close(outputs[2], floats({2, 1}, {1, 0.25})));
}

TEST(LayerNormalization, StatisticsTakeTheStashTypeAndKeepLeadingSymbols) {
  Graph graph;
  const Dim batch = Dim::symbol("batch");
  OperatorCase test_case{
      "LayerNormalization", {floats({1, 2}, {1, 3}), floats({2}, {1, 1})}, {{"stash_type", 16}}, 2};
  EXPECT_TRUE(is_close(run_reference(test_case)[1], tensor_of(DType::bfloat16, {1, 1}, {2})));
  EXPECT_EQ(Builder(graph).add("LayerNormalization", {&input(graph, {batch, 4}), &input(graph, {4})}).shape(),
            (Dims{batch, 4}));
  test_case.attributes.set("stash_type", 7);
  EXPECT_THAT(error_of([&] { run_reference(test_case); }), HasSubstr("stash_type must be"));
}

TEST(LayerNormalization, RejectsAScaleThatDoesNotBroadcastAndAnAxisOutOfRange) {
  const Tensor x = floats({2}, {1, 2});
  EXPECT_THAT(error_of([&] { result_of({"LayerNormalization", {x, floats({3}, {1, 1, 1})}}); }),
              HasSubstr("Scale must broadcast to [2]"));
  EXPECT_THAT(error_of([&] { result_of({"LayerNormalization", {x, x}, {{"axis", 1}}}); }),
              HasSubstr("Axis 1 is out of range"));
}

TEST(Softmax, NormalisesOneAxisWithoutOverflow) {
  const Tensor x = floats({2, 2}, {1e30, 0, 1e30, std::log(3.0)});
  EXPECT_TRUE(is_close(result_of({"Softmax", {x}, {{"axis", 0}}}), floats({2, 2}, {0.5, 0.25, 0.5, 0.75})));
}

TEST(Softmax, AMaskedValueGetsNothingAndAWhollyMaskedRowIsNan) {
  const Tensor x = floats({2, 2}, {-INFINITY, 1, -INFINITY, -INFINITY});
  EXPECT_TRUE(is_close(result_of({"Softmax", {x}}), floats({2, 2}, {0, 1, NAN, NAN}), exact));
}

TEST(LogSoftmax, StaysFiniteWhereSoftmaxUnderflows) {
  EXPECT_EQ(values_of(result_of({"LogSoftmax", {floats({2}, {0, -5000})}})), (Values{0, -5000}));
}

TEST(RMSNormalization, DividesByTheRootMeanSquareWithoutCentring) {
  const Tensor x = floats({2, 2}, {1, 7, 0, 0});
  const Tensor scale = floats({2}, {10, 100});
  EXPECT_TRUE(is_close(result_of({"RMSNormalization", {x, scale}}), floats({2, 2}, {2, 140, 0, 0})));
  EXPECT_TRUE(is_close(result_of({"RMSNormalization", {x, scale}, {{"axis", 0}, {"epsilon", 3.5F}}}),
                       floats({2, 2}, {2.5, 175, 0, 0})));
}

}  // namespace
}  // namespace firecrest::test
