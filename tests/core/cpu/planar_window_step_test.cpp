#include <cmath>

#include "tests/core/cpu/step_inputs.h"

namespace firecrest::test {
namespace {

Ints drawn(Random& random, size_t count, int64_t low, int64_t high) {
  Ints values(count);
  for (int64_t& value : values) value = random.integer(low, high);
  return values;
}

Ints joined(Ints first, const Ints& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

Attributes window_over(Random& random, size_t axes) {
  return {{"strides", drawn(random, axes, 1, 3)},
          {"dilations", drawn(random, axes, 1, 2)},
          {"pads", drawn(random, 2 * axes, 0, 2)}};
}

TEST(PlanarWindowStep, ConvolvesOverAnyAxesWithWeightsThatAreFed) {
  Random random;
  for (int trial = 0; trial < 80; ++trial) {
    const size_t axes = random.integer(1, 3);
    const int64_t groups = random.integer(1, 3);
    const int64_t channels = random.integer(1, 3);
    const int64_t filters = random.integer(1, 6);
    const bool is_transposed = trial % 2 == 1;
    const Ints w = joined(is_transposed ? Ints{groups * channels, filters} : Ints{groups * filters, channels},
                          drawn(random, axes, 1, 3));
    const auto feeds = [&](int64_t batch) {
      return std::vector{whole_floats(random, joined({batch, groups * channels}, drawn(random, axes, 5, 7))),
                         whole_floats(random, w), whole_floats(random, {groups * filters})};
    };
    Attributes attributes = window_over(random, axes).set("group", groups);
    if (trial % 4 == 1) attributes.set("strides", Ints(axes, 2)).set("output_padding", Ints(axes, 1));
    const std::vector<Tensor> first = feeds(1);
    ASSERT_TRUE(tuned_matches_reference(
        {is_transposed ? "ConvTranspose" : "Conv", {first.begin(), first.end()}, attributes}, exact,
        {feeds(2)}))
        << "trial " << trial;
  }
}

TEST(PlanarWindowStep, CoversALargeVolumeInSeveralBands) {
  Random random;
  const Tensor x = whole_floats(random, {1, 4, 14, 15, 17});
  for (const char* type : {"Conv", "ConvTranspose"})
    EXPECT_TRUE(tuned_matches_reference({type, {x, whole_floats(random, {4, 4, 3, 3, 3})}}, exact)) << type;
  EXPECT_TRUE(tuned_matches_reference({"MaxPool", {x}, {{"kernel_shape", Ints{4, 5, 6}}}, 2}, exact));
}

TEST(PlanarWindowStep, AnEmptyInputGivesTheBias) {
  Random random;
  const Tensor x = whole_floats(random, {1, 0, 3});
  const Tensor bias = floats({2}, {1, 2});
  EXPECT_TRUE(tuned_matches_reference({"Conv", {x, whole_floats(random, {2, 0, 2}), bias}}));
  EXPECT_TRUE(tuned_matches_reference({"ConvTranspose", {x, whole_floats(random, {0, 2, 2}), bias}}));
}

TEST(PlanarWindowStep, PoolsOverAnyAxes) {
  Random random;
  for (int trial = 0; trial < 80; ++trial) {
    const size_t axes = random.integer(1, 3);
    const Tensor x = whole_floats(random, joined({2, 3}, drawn(random, axes, 5, 8)));
    x.elements<float>()[7] = NAN;
    Attributes attributes = window_over(random, axes);
    attributes.set("kernel_shape", drawn(random, axes, 1, 3)).set("ceil_mode", random.integer(0, 1));
    ASSERT_TRUE(tuned_matches_reference({"MaxPool", {x}, attributes, 2}, exact)) << "trial " << trial;
    attributes.set("count_include_pad", random.integer(0, 1));
    ASSERT_TRUE(tuned_matches_reference({"AveragePool", {x}, attributes})) << "trial " << trial;
  }
}

}  // namespace
}  // namespace firecrest::test
