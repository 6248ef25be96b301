#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

TEST(ResizeStep, MatchesOnSeededModesAndAxes) {
  const char* modes[] = {"nearest", "linear", "cubic"};
  const char* transformations[] = {"half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize"};
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const int64_t rank = random.integer(1, 4);
    Ints shape;
    Ints sizes;
    for (int64_t axis = 0; axis < rank; ++axis) {
      shape.push_back(random.integer(1, 7));
      sizes.push_back(random.integer(0, 2) ? random.integer(1, 10) : shape.back());
    }
    const Attributes attributes = {{"mode", modes[random.integer(0, 2)]},
                                   {"coordinate_transformation_mode", transformations[random.integer(0, 3)]},
                                   {"antialias", random.integer(0, 1)},
                                   {"extrapolation_value", 3.0F}};
    const auto roi = [&] { return random.tensor({2 * rank}, DType::float32, -0.1, 1.1); };
    ASSERT_TRUE(tuned_matches_reference(
        {"Resize", {random.tensor(shape), roi(), {}, int64s(sizes)}, attributes}, {},
        {{random.tensor(shape), roi(), int64s(sizes)}, {random.tensor(sizes), roi(), int64s(shape)}}))
        << ", trial " << trial;
  }
}

TEST(ResizeStep, MatchesOnLargeImagesInBothLayouts) {
  Random random;
  for (const char* mode : {"nearest", "linear"}) {
    EXPECT_TRUE(
        tuned_matches_reference({"Resize",
                                 {random.tensor({1, 19, 31, 33}), {}, constant(floats({4}, {1, 1, 2, 2}))},
                                 {{"mode", mode}}}));
    EXPECT_TRUE(
        tuned_matches_reference({"Resize",
                                 {random.tensor({1, 31, 33, 19}), {}, constant(floats({4}, {1, 2, 1.7, 1}))},
                                 {{"mode", mode}}}));
  }
}

TEST(ResizeStep, MovesElementsOfAnyWidth) {
  for (const DType dtype : {DType::boolean, DType::uint8, DType::float16, DType::int64}) {
    EXPECT_TRUE(tuned_matches_reference(
        {"Resize", {Random().tensor({3, 5}, dtype, 0, 100), {}, floats({2}, {2, 1.5})}}, exact));
  }
}

TEST(ResizeStep, SpreadsNanAndInfinityNoFurtherThanTheReference) {
  const Tensor x = floats({3, 3}, {1, 2, INFINITY, 4, 5, 6, NAN, 8, 9});
  EXPECT_TRUE(
      tuned_matches_reference({"Resize",
                               {x, {}, {}, int64s({5, 5})},
                               {{"mode", "linear"}, {"coordinate_transformation_mode", "align_corners"}}}));
}

}  // namespace
}  // namespace firecrest::test
