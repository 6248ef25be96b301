#include <cmath>

#include "core/kernels/winograd.h"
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
  EXPECT_TRUE(convolution_matches(random, {1, 7, 7, 32}, {24, 32, 3, 3},
                                  {{"pads", Ints{1, 1, 1, 1}}, {"strides", Ints{2, 2}}}));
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

TEST(ConvolutionStep, MatchesOnDepthwiseBandsAndStripsWithAResidual) {
  Random random;
  for (const int64_t stride : {1, 2}) {
    for (const int64_t size : {3, 5}) {
      const Ints pads(4, size / 2);
      const Ints y = {1, 30 / stride, 46 / stride, 75};
      EXPECT_TRUE(tuned_matches_reference(
          {"ConvNhwc",
           {whole_floats(random, {1, 30, 46, 75}), constant(whole_floats(random, {75, 1, size, size})),
            stride == size - 3 ? Operand() : constant(whole_floats(random, {75})), whole_floats(random, y)},
           {{"group", 75}, {"strides", Ints{stride, stride}}, {"pads", pads}, {"min", 0.0F}, {"max", 6.0F}}},
          exact));
    }
  }
}

TEST(ConvolutionStep, MatchesWhereTheWeightsTakeSeveralBlocks) {
  Random random;
  EXPECT_TRUE(convolution_matches(random, {1, 2, 3, 700}, {70, 700, 2, 2}, {}));
  // With enough pixels for tiles that read the next block ahead.
  EXPECT_TRUE(convolution_matches(random, {1, 4, 5, 700}, {70, 700, 2, 2}, {}));
}

/// Weights of the size that training gives, with which results are about as large as inputs.
OperatorCase winograd_case(Random& random, const Ints& x, int64_t filters, const Ints& pads) {
  const double bound = 1 / std::sqrt(3.0 * x[3]);
  const Ints y = {x[0], x[1] + pads[0] + pads[2] - 2, x[2] + pads[1] + pads[3] - 2, filters};
  const ImageWindow window{{x[1], y[1], 3}, {x[2], y[2], 3}, static_cast<size_t>(x[3])};
  EXPECT_TRUE(Winograd::pays({1, static_cast<size_t>(filters), window.channels, 9}, window, x[0]))
      << to_string(x);
  return {"ConvNhwc",
          {random.tensor(x), constant(random.tensor({filters, x[3], 3, 3}, DType::float32, -bound, bound)),
           constant(random.tensor({filters})), random.tensor(y)},
          {{"pads", pads}, {"min", -1.0F}}};
}

TEST(ConvolutionStep, WinogradMatchesOnPartialTilesBandsAndPanels) {
  Random random;
  EXPECT_TRUE(tuned_matches_reference(winograd_case(random, {1, 7, 7, 64}, 72, {1, 1, 1, 1})));
  EXPECT_TRUE(tuned_matches_reference(winograd_case(random, {2, 30, 33, 27}, 29, {0, 2, 1, 0})));
  EXPECT_TRUE(tuned_matches_reference(winograd_case(random, {1, 6, 6, 259}, 35, {7, 1, 1, 3})));
}

TEST(ConvolutionStep, WinogradKeepsNanAndInfinityToTheirOwnWindows) {
  Random random;
  for (const float fault : {NAN, INFINITY}) {
    const OperatorCase test_case = winograd_case(random, {1, 12, 12, 32}, 32, {1, 1, 1, 1});
    test_case.operands[0].value.elements<float>()[(5 * 12 + 5) * 32] = fault;
    EXPECT_TRUE(tuned_matches_reference(test_case)) << fault;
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
