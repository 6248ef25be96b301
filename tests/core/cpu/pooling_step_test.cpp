#include <cmath>

#include "tests/core/cpu/step_inputs.h"

namespace firecrest::test {
namespace {

TEST(PoolingStep, MatchesOnSeededWindows) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    Attributes attributes = random_window(random);
    attributes.set("kernel_shape", Ints{random.integer(1, 3), random.integer(1, 3)})
        .set("ceil_mode", random.integer(0, 1));
    const Tensor x = random.tensor(
        {random.integer(1, 2), random.integer(5, 9), random.integer(5, 9), random.integer(1, 19)});
    const Tensor later = random.tensor({1, 6, 11, 5});
    ASSERT_TRUE(tuned_matches_reference({"MaxPoolNhwc", {x}, attributes}, exact, {{later}}))
        << ", trial " << trial;
    attributes.set("count_include_pad", random.integer(0, 1));
    ASSERT_TRUE(tuned_matches_reference({"AveragePoolNhwc", {x}, attributes}, {}, {{later}}))
        << ", trial " << trial;
  }
}

TEST(PoolingStep, SharesALargeImageBetweenThreads) {
  const Attributes attributes = {
      {"kernel_shape", Ints{3, 3}}, {"strides", Ints{2, 2}}, {"pads", Ints{1, 1, 1, 1}}};
  const Tensor x = Random().tensor({2, 40, 40, 21});
  for (const char* type : {"MaxPoolNhwc", "AveragePoolNhwc"})
    EXPECT_TRUE(tuned_matches_reference({type, {x}, attributes}));
}

TEST(PoolingStep, TreatsNanInfinitiesAndEmptyImagesAsTheReferenceDoes) {
  const Attributes attributes = {{"kernel_shape", Ints{1, 2}}, {"pads", Ints{0, 1, 0, 1}}};
  const Tensor x = floats({1, 1, 6, 1}, {1, NAN, 2, -INFINITY, -INFINITY, INFINITY});
  for (const char* type : {"MaxPoolNhwc", "AveragePoolNhwc"}) {
    EXPECT_TRUE(tuned_matches_reference({type, {x}, attributes}, exact, {{floats({1, 1, 0, 3}, {})}}));
  }
}

}  // namespace
}  // namespace firecrest::test
