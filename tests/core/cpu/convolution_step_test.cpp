#include <cmath>

#include "tests/core/cpu/step_inputs.h"

namespace firecrest::test {
namespace {

/// With a bias, and then on a second shape of image.
testing::AssertionResult convolution_matches(Random& random, const Ints& x, const Ints& w,
                                             const Attributes& attributes) {
  const OperatorCase test_case{
      "ConvNhwc",
      {whole_floats(random, x), constant(whole_floats(random, w)), constant(whole_floats(random, {w[0]}))},
      attributes};
  return tuned_matches_reference(test_case, exact,
                                 {{whole_floats(random, {x[0] + 1, x[1] + 1, x[2] + 2, x[3]})}})
         << " for " << to_string(x) << " and " << to_string(w);
}

TEST(ConvolutionStep, MatchesOnTheLayersOfCommonModels) {
  Random random;
  EXPECT_TRUE(convolution_matches(random, {1, 18, 18, 3}, {16, 3, 7, 7},
                                  {{"strides", Ints{2, 2}}, {"pads", Ints{3, 3, 3, 3}}}));
  EXPECT_TRUE(convolution_matches(random, {1, 7, 7, 32}, {24, 32, 3, 3}, {{"pads", Ints{1, 1, 1, 1}}}));
  EXPECT_TRUE(convolution_matches(random, {2, 7, 7, 32}, {40, 32, 1, 1}, {}));
  EXPECT_TRUE(convolution_matches(random, {1, 8, 8, 16}, {8, 16, 1, 1}, {{"strides", Ints{2, 2}}}));
  EXPECT_TRUE(convolution_matches(random, {1, 1, 50, 4}, {6, 4, 1, 9}, {{"dilations", Ints{1, 3}}}));
}

TEST(ConvolutionStep, MatchesOnDepthwiseKernelsOfEverySize) {
  Random random;
  for (const int64_t size : {1, 2, 3, 4, 5, 7}) {
    for (const int64_t channels : {1, 6, 19}) {
      EXPECT_TRUE(convolution_matches(random, {2, 13, 14, channels}, {channels, 1, size, size},
                                      random_window(random).set("group", channels)));
    }
  }
}

TEST(ConvolutionStep, MatchesOnSeededWindowsAndGroups) {
  Random random;
  for (int trial = 0; trial < 150; ++trial) {
    const int64_t groups = random.integer(1, 3);
    const Ints w = {groups * random.integer(1, 10), random.integer(1, 5), random.integer(1, 3),
                    random.integer(1, 3)};
    const Ints x = {random.integer(1, 2), random.integer(5, 9), random.integer(5, 9), groups * w[1]};
    ASSERT_TRUE(convolution_matches(random, x, w, random_window(random).set("group", groups)))
        << ", trial " << trial;
  }
}

TEST(ConvolutionStep, AddsTheResidualAndClampsToAnyBounds) {
  Random random;
  const std::pair<float, float> bounds[] = {{-INFINITY, INFINITY}, {0, INFINITY}, {0, 6}, {2, 2}, {3, -3}};
  for (const auto& [low, high] : bounds) {
    OperatorCase test_case{
        "ConvNhwc",
        {whole_floats(random, {1, 61, 61, 2}), constant(whole_floats(random, {7, 2, 1, 1}))},
        {{"min", low}, {"max", high}}};
    EXPECT_TRUE(tuned_matches_reference(test_case, exact)) << low << " to " << high;
    test_case.operands.insert(test_case.operands.end(), {{}, whole_floats(random, {1, 61, 61, 7})});
    EXPECT_TRUE(tuned_matches_reference(test_case, exact)) << low << " to " << high;
  }
}

TEST(ConvolutionStep, NanSurvivesTheClamp) {
  const Tensor x = floats({1, 1, 3, 2}, {NAN, 1, INFINITY, -INFINITY, -NAN, 2});
  const Attributes relu = {{"min", 0.0F}};
  EXPECT_TRUE(
      tuned_matches_reference({"ConvNhwc", {x, constant(floats({9, 2, 1, 1}, Values(18, 1)))}, relu}));
  EXPECT_TRUE(
      tuned_matches_reference({"ConvNhwc", {x, constant(floats({2, 1, 1, 1}, {1, 0}))}, {{"group", 2}}}));
}

TEST(ConvolutionStep, AnEmptyInputGivesTheBias) {
  Random random;
  EXPECT_TRUE(convolution_matches(random, {1, 2, 2, 0}, {3, 0, 1, 1}, {{"min", 0.0F}}));
  EXPECT_TRUE(convolution_matches(random, {1, 0, 2, 2}, {3, 2, 1, 1}, {{"pads", Ints{1, 0, 1, 0}}}));
  EXPECT_TRUE(convolution_matches(random, {0, 2, 2, 2}, {3, 2, 1, 1}, {}));
}

}  // namespace
}  // namespace firecrest::test
