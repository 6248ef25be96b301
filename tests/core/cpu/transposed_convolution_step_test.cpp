#include <cmath>

#include "tests/core/cpu/step_inputs.h"

namespace firecrest::test {
namespace {

/// With a bias, and then on a second shape of image.
testing::AssertionResult transposed_matches(Random& random, const Ints& x, const Ints& w,
                                            const Attributes& attributes) {
  const int64_t filters = w[1] * (attributes.has("group") ? attributes.integer("group") : 1);
  const OperatorCase test_case{
      "ConvTransposeNhwc",
      {whole_floats(random, x), constant(whole_floats(random, w)), whole_floats(random, {filters})},
      attributes};
  return tuned_matches_reference(
             test_case, exact,
             {{whole_floats(random, {x[0] + 1, x[1] + 1, x[2] + 2, x[3]}), whole_floats(random, {filters})}})
         << " for " << to_string(x) << " and " << to_string(w);
}

TEST(TransposedConvolutionStep, MatchesOnTheLayersOfCommonModels) {
  Random random;
  const Attributes doubling = {{"strides", Ints{2, 2}}, {"pads", Ints{1, 1, 1, 1}}};
  EXPECT_TRUE(transposed_matches(random, {1, 7, 7, 32}, {32, 16, 2, 2}, {{"strides", Ints{2, 2}}}));
  EXPECT_TRUE(transposed_matches(random, {1, 7, 7, 16}, {16, 3, 4, 4}, doubling));
  EXPECT_TRUE(transposed_matches(random, {1, 5, 5, 8}, {8, 1, 4, 4}, Attributes(doubling).set("group", 8)));
  EXPECT_TRUE(transposed_matches(random, {1, 1, 40, 8}, {8, 4, 1, 16}, {{"strides", Ints{1, 8}}}));
}

TEST(TransposedConvolutionStep, MatchesWhereTheImageTakesSeveralBands) {
  Random random;
  EXPECT_TRUE(transposed_matches(random, {1, 23, 40, 1}, {1, 30, 5, 5},
                                 {{"strides", Ints{2, 1}}, {"pads", Ints{2, 1, 3, 0}}}));
}

TEST(TransposedConvolutionStep, MatchesOnSeededWindowsAndGroups) {
  Random random;
  for (int trial = 0; trial < 50; ++trial) {
    const int64_t groups = random.integer(1, 3);
    const Ints w = {groups * random.integer(1, 5), random.integer(2, 9), random.integer(1, 4),
                    random.integer(1, 4)};
    Attributes attributes = random_window(random).set("group", groups);
    attributes.set("output_padding", Ints{random.integer(0, 2), random.integer(0, 2)});
    if (trial % 4 == 0) attributes.set("output_shape", Ints{random.integer(1, 20), random.integer(1, 20)});
    ASSERT_TRUE(transposed_matches(random, {random.integer(1, 2), 7, 8, w[0]}, w, attributes))
        << ", trial " << trial;
  }
}

TEST(TransposedConvolutionStep, AddsTheResidualAndKeepsNanThroughTheClamp) {
  Random random;
  const Tensor x = floats({1, 1, 3, 2}, {NAN, 1, INFINITY, -INFINITY, -3, 2});
  for (const int64_t filters : {1, 9}) {
    EXPECT_TRUE(tuned_matches_reference({"ConvTransposeNhwc",
                                         {x,
                                          constant(whole_floats(random, {2, filters, 1, 1})),
                                          {},
                                          whole_floats(random, {1, 1, 5, filters})},
                                         {{"strides", Ints{1, 2}}, {"min", 0.0F}, {"max", 3.0F}}},
                                        exact));
  }
}

TEST(TransposedConvolutionStep, AnEmptyImageGivesTheBias) {
  Random random;
  EXPECT_TRUE(transposed_matches(random, {1, 0, 2, 2}, {2, 3, 3, 1}, {}));
}

}  // namespace
}  // namespace firecrest::test
