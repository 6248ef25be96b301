#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

TEST(GridSampleStep, SamplesInEveryModeAndRank) {
  Random random;
  const auto grid = [&](Ints shape) { return random.tensor(std::move(shape), DType::float32, -3, 3); };
  for (const char* mode : {"linear", "nearest", "cubic"}) {
    for (const char* padding : {"zeros", "border", "reflection"}) {
      const Attributes attributes = {
          {"mode", mode}, {"padding_mode", padding}, {"align_corners", random.integer(0, 1)}};
      const Tensor wild = floats({1, 1, 3, 2}, {NAN, 0, 0, INFINITY, -1e30, 0});
      EXPECT_TRUE(tuned_matches_reference(
          {"GridSample", {random.tensor({2, 37, 5, 4}), grid({2, 9, 11, 2})}, attributes}, {},
          {{random.tensor({1, 3, 1, 2}), wild}, {random.tensor({1, 2, 0, 2}), grid({1, 2, 2, 2})}}));
      EXPECT_TRUE(tuned_matches_reference(
          {"GridSample", {random.tensor({1, 2, 3, 4, 2}), grid({1, 2, 3, 4, 3})}, attributes}));
    }
  }
}

TEST(RoiAlignStep, PoolsRegionsOnAndOffTheImage) {
  Random random;
  const auto feeds = [&](int64_t regions, int64_t channels) {
    return std::vector{random.tensor({2, channels, 6, 7}),
                       random.tensor({regions, 4}, DType::float32, -6, 20),
                       random.tensor({regions}, DType::int64, 0, 1)};
  };
  for (const int64_t form : {0, 1, 2, 3, 4, 5, 6, 7}) {
    const Attributes attributes = {
        {"mode", form % 2 ? "max" : "avg"},
        {"coordinate_transformation_mode", form / 4 ? "half_pixel" : "output_half_pixel"},
        {"sampling_ratio", form & 2},
        {"output_height", int64_t{2}},
        {"output_width", int64_t{3}},
        {"spatial_scale", 0.5F}};
    const std::vector<Tensor> first = feeds(9, 35);
    EXPECT_TRUE(tuned_matches_reference({"RoiAlign", {first.begin(), first.end()}, attributes}, {},
                                        {feeds(0, 2), feeds(30, 1)}));
  }
}

TEST(DeformConvStep, MatchesAcrossBandsGroupsAndRanks) {
  Random random;
  const auto offsets = [&](Ints shape) { return random.tensor(std::move(shape), DType::float32, -3, 3); };
  const Attributes grouped = {
      {"group", int64_t{5}}, {"offset_group", int64_t{2}}, {"pads", Ints{1, 0, 0, 1}}};
  EXPECT_TRUE(
      tuned_matches_reference({"DeformConv",
                               {random.tensor({2, 70, 12, 13}), constant(random.tensor({10, 14, 2, 2})),
                                offsets({2, 16, 12, 13}), random.tensor({10}), random.tensor({2, 8, 12, 13})},
                               grouped}));
  EXPECT_TRUE(tuned_matches_reference(
      {"DeformConv",
       {random.tensor({1, 3, 3, 4, 5}), random.tensor({2, 3, 2, 1, 2}), offsets({1, 12, 2, 4, 4})}}));
}

TEST(SuppressionStep, PicksTheSameBoxesAsTheirCountChanges) {
  Random random;
  // Whole numbers give equal scores, boxes without area, and overlaps at the very threshold.
  const auto whole = [&](const Ints& shape) {
    return floats(shape, values_of(random.tensor(shape, DType::int8, -2, 9)));
  };
  const auto feeds = [&](int64_t boxes, int64_t limit, double overlap, double score) {
    return std::vector{whole({2, boxes, 4}), whole({2, 3, boxes}), int64s({limit}), floats({}, {overlap}),
                       floats({}, {score})};
  };
  for (const int64_t has_centers : {0, 1}) {
    const std::vector<Tensor> first = feeds(90, 1000, 0.25, 2);
    EXPECT_TRUE(tuned_matches_reference(
        {"NonMaxSuppression", {first.begin(), first.end()}, {{"center_point_box", has_centers}}}, exact,
        {feeds(90, 5, 0.5, -9), feeds(90, 9, 0, 99), feeds(0, 9, 0, 0), feeds(200, 200, 0, -9),
         feeds(3, -1, 1, 0)}));
  }
}

TEST(CompressStep, KeepsSlicesAlongEveryAxis) {
  Random random;
  const auto condition = [&](int64_t length, double high) {
    return random.tensor({length}, DType::boolean, 0, high);
  };
  for (const DType dtype : {DType::uint8, DType::float32, DType::int64}) {
    const Tensor x = random.tensor({40, 50, 30}, dtype, 0, 99);
    for (const Attributes& attributes :
         {Attributes(), Attributes{{"axis", int64_t{1}}}, Attributes{{"axis", int64_t{-1}}}}) {
      EXPECT_TRUE(
          tuned_matches_reference({"Compress", {x, condition(45, 1)}, attributes}, exact,
                                  {{x, condition(45, 0)}, {x, condition(0, 1)}, {x, condition(900, 1)}}));
    }
  }
}

}  // namespace
}  // namespace firecrest::test
