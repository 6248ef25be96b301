#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

TEST(SearchStep, FindsNonZerosOfEveryWidthAsTheirCountChanges) {
  Random random;
  for (const DType dtype : {DType::boolean, DType::int16, DType::float16, DType::float32, DType::int64}) {
    const auto mask = [&](const Ints& shape, double high) {
      return tensor_of(dtype, shape, values_of(random.tensor(shape, DType::int8, 0, high)));
    };
    EXPECT_TRUE(tuned_matches_reference(
        {"NonZero", {mask({2, 3, 4}, 1)}}, exact,
        {{mask({2, 3, 4}, 1)}, {mask({2, 3, 4}, 0)}, {mask({9, 30, 7}, 1)}, {mask({2, 0, 4}, 1)}}));
  }
  EXPECT_TRUE(tuned_matches_reference({"NonZero", {floats({4}, {-0.0, NAN, 1e-44, 0})}}, exact));
  EXPECT_TRUE(tuned_matches_reference({"NonZero", {int64s({INT64_MIN, 0})}}, exact));
  EXPECT_TRUE(tuned_matches_reference({"NonZero", {floats({}, {2})}}, exact));
}

TEST(SearchStep, PicksTheTopAlongEveryAxisAmongTies) {
  Random random;
  for (const DType dtype : {DType::float32, DType::int32, DType::int64}) {
    const Tensor x =
        tensor_of(dtype, {20, 90, 21}, values_of(random.tensor({20, 90, 21}, DType::int8, -9, 9)));
    for (const int64_t axis : {0, 1, -1}) {
      EXPECT_TRUE(tuned_matches_reference(
          {"TopK", {x, int64s({7})}, {{"axis", axis}, {"largest", random.integer(0, 1)}}, 2}, exact,
          {{x, int64s({1})}, {x, int64s({0})}, {x, int64s({20})}}));
    }
  }
  for (const int64_t largest : {0, 1}) {
    const Tensor odd = floats({7}, {0, NAN, -0.0, INFINITY, -NAN, -INFINITY, 0});
    EXPECT_TRUE(tuned_matches_reference({"TopK", {odd, int64s({6})}, {{"largest", largest}}, 2}, exact));
  }
}

}  // namespace
}  // namespace firecrest::test
