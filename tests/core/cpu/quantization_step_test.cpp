#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

TEST(QuantizationStep, MatchesForOneScaleAndAlongEachAxis) {
  Random random;
  const Ints shape = {3, 157, 83};
  for (const DType dtype : {DType::uint8, DType::int8}) {
    const auto bytes = [&](const Ints& sizes) { return random.tensor(sizes, dtype, -128, 255); };
    for (const int64_t axis : {0, 1, 2, 3}) {
      const Ints parameters = axis < 3 ? Ints{shape[axis]} : Ints();
      const Tensor scale = random.tensor(parameters, DType::float32, 0.004, 0.02);
      const Attributes along = {{"axis", axis}};
      EXPECT_TRUE(tuned_matches_reference(
          {"QuantizeLinear", {random.tensor(shape), scale, bytes(parameters)}, along}));
      EXPECT_TRUE(tuned_matches_reference(
          {"DequantizeLinear", {bytes(shape), scale, bytes(parameters)}, along}, exact));
      EXPECT_TRUE(tuned_matches_reference({"DequantizeLinear", {bytes(shape), scale}, along}, exact));
    }
  }
}

TEST(QuantizationStep, MatchesOnTiesAndExtremes) {
  Values x = {NAN, INFINITY, -INFINITY, 3e9, -3e9, -0.0};
  for (int half = -600; half <= 600; ++half) x.push_back(half * 0.5);
  const Tensor halves = floats({std::ssize(x)}, x);
  const Tensor one = floats({}, {1});
  for (const DType dtype : {DType::uint8, DType::int8}) {
    EXPECT_TRUE(tuned_matches_reference({"QuantizeLinear", {halves, one, tensor_of(dtype, {}, {7})}}));
    EXPECT_TRUE(tuned_matches_reference(
        {"QuantizeLinear", {halves, one}, {{"output_dtype", static_cast<int64_t>(dtype)}}}));
  }
}

}  // namespace
}  // namespace firecrest::test
