// Sampling, pooling of regions, suppression and subsets.

#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

constexpr int64_t on = 1;

void expect_refusal(const OperatorCase& test_case, const char* why) {
  EXPECT_THAT(error_of([&] { run_reference(test_case); }), testing::HasSubstr(why));
}

/// The pixel at (x, y) is x + 10 y, which interpolation keeps true between pixels.
Tensor ramp() { return floats({1, 1, 3, 4}, {0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23}); }

TEST(GridSample, PadsInEachWay) {
  // The points are the pixels -1.5, 0.5, 1.25 and 4.5, or with aligned corners -0.75, 0.75, 1.3125 and 3.75.
  const std::vector<Operand> operands = {floats({1, 1, 4}, {10, 20, 30, 40}),
                                         floats({1, 4, 1}, {-1.5, -0.5, -0.125, 1.5})};
  const std::pair<Attributes, Values> cases[] = {
      {{}, {0, 15, 22.5, 0}},
      {{{"mode", "nearest"}}, {0, 10, 20, 0}},
      {{{"padding_mode", "border"}}, {10, 15, 22.5, 40}},
      {{{"padding_mode", "reflection"}}, {15, 15, 22.5, 35}},
      {{{"align_corners", on}}, {2.5, 17.5, 23.125, 10}},
      {{{"align_corners", on}, {"padding_mode", "reflection"}}, {17.5, 17.5, 23.125, 32.5}},
      // Half way, the four weights are -3, 19, 19 and -3 over 32.
      {{{"mode", "cubic"}}, {-0.9375, 15, 22.96875, -3.75}},
  };
  for (const auto& [attributes, expected] : cases)
    EXPECT_TRUE(is_close(result_of({"GridSample", operands, attributes}), floats({1, 1, 4}, expected)));
}

TEST(GridSample, TakesTheLastAxisFirstUnderEitherName) {
  for (const char* type : {"GridSample", "com.microsoft.GridSample"}) {
    EXPECT_TRUE(
        is_close(result_of({type, {ramp(), floats({1, 1, 2, 2}, {0, 1, 1, -0.5})}, {{"align_corners", on}}}),
                 floats({1, 1, 1, 2}, {21.5, 8})));
  }
  expect_refusal({"GridSample", {ramp(), floats({1, 1, 1, 1}, {0})}}, "end in 2 coordinates");
}

TEST(GridSample, CopiesTheNearestIntegerExactly) {
  EXPECT_TRUE(is_close(result_of({"GridSample",
                                  {int64s({1, 1, 2}, {5, INT64_MAX - 1}), floats({1, 2, 1}, {0.5, 3})},
                                  {{"mode", "nearest"}}}),
                       int64s({1, 1, 2}, {INT64_MAX - 1, 0})));
}

TEST(AffineGrid, MapsTheCentresOrTheCorners) {
  const std::vector<Operand> operands = {floats({1, 2, 3}, {2, 0, 1, 1, 1, 0}), int64s({1, 9, 2, 2})};
  EXPECT_TRUE(is_close(result_of({"AffineGrid", operands}), floats({1, 2, 2, 2}, {0, -1, 2, 0, 0, 0, 2, 1})));
  EXPECT_TRUE(is_close(result_of({"AffineGrid", operands, {{"align_corners", on}}}),
                       floats({1, 2, 2, 2}, {-1, -2, 3, 0, -1, 0, 3, 2})));
  expect_refusal({"AffineGrid", {operands[0], int64s({1, 1, 2, 2, 2})}}, "length of size");
}

TEST(RoiAlign, PoolsSamplesOfEachBin) {
  const std::vector<Operand> operands = {ramp(), floats({1, 4}, {1, 1, 3, 2}), int64s({0})};
  const auto pooled = [&](Attributes attributes) {
    return values_of(result_of({"RoiAlign", operands, attributes.set("output_width", int64_t{2})}));
  };
  EXPECT_EQ(pooled({}), (Values{11, 12}));
  EXPECT_EQ(pooled({{"coordinate_transformation_mode", "output_half_pixel"}}), (Values{16.5, 17.5}));
  EXPECT_EQ(pooled({{"coordinate_transformation_mode", "output_half_pixel"}, {"mode", "max"}}),
            (Values{5.5, 5.75}));
  expect_refusal({"RoiAlign", {operands[0], operands[1], int64s({1})}}, "batch index");
  expect_refusal({"RoiAlign", {operands[0], floats({1, 4}, {0, 0, 1e9, 1}), operands[2]}}, "samples across");
  expect_refusal({"RoiAlign", {operands[0], floats({1, 4}, {0, NAN, 1, 1}), operands[2]}}, "not finite");
}

TEST(MaxRoiPool, TakesTheLargestPixelOrZeroOffTheImage) {
  const Attributes halved = {{"pooled_shape", Ints{1, 2}}, {"spatial_scale", 0.5F}};
  EXPECT_TRUE(
      is_close(result_of({"MaxRoiPool", {ramp(), floats({2, 5}, {0, 0, 0, 4, 2, 0, 6, 0, 16, 4})}, halved}),
               floats({2, 1, 1, 2}, {11, 12, 23, 0})));
  expect_refusal({"MaxRoiPool", {ramp(), floats({1, 5}, {-1, 0, 0, 1, 1})}, halved}, "batch index");
}

TEST(DeformConv, MovesAndScalesEachTap) {
  // The two taps of the one window land on (0.5, 1) and on (3.5, 2), which is half on the padding.
  const Operand offsets = floats({1, 4, 1, 1}, {1, 0.5, 2, 2.5});
  const Attributes one_window = {{"strides", Ints{3, 3}}};
  const std::vector<Operand> operands = {ramp(), floats({1, 1, 1, 2}, {2, 1}), offsets, floats({1}, {100}),
                                         floats({1, 2, 1, 1}, {1, 0.5})};
  EXPECT_EQ(values_of(result_of({"DeformConv", operands, one_window})), Values{126.75});
  expect_refusal({"DeformConv", operands}, "offset must have shape [1, 4, 3, 3]");
}

TEST(DeformConv, WithoutOffsetsIsAConvolution) {
  Random random;
  const Tensor x = random.tensor({2, 4, 5, 6});
  const Tensor w = random.tensor({6, 2, 2, 3});
  Attributes attributes = {{"group", int64_t{2}}, {"pads", Ints{1, 0, 0, 2}}, {"dilations", Ints{1, 2}}};
  const Tensor expected = result_of({"Conv", {x, w}, attributes});
  const Tensor zeros = random.tensor({2, 48, 5, 4}, DType::float32, 0, 0);
  EXPECT_TRUE(is_close(result_of({"DeformConv", {x, w, zeros}, attributes.set("offset_group", int64_t{4})}),
                       expected));
}

TEST(NonMaxSuppression, KeepsTheBestOfThoseThatOverlap) {
  // The first two share a third of their union. The second has its corners swapped.
  const Tensor boxes = floats({1, 3, 4}, {0, 0, 2, 2, 2, 3, 0, 1, 5, 5, 6, 6});
  const Tensor scores = floats({1, 2, 3}, {0.5, 0.75, 0.25, 0.5, 0.5, 0.5});
  const auto kept = [&](int64_t limit, double overlap, double score) {
    return values_of(
        result_of({"NonMaxSuppression",
                   {boxes, scores, int64s({limit}), floats({1}, {overlap}), floats({}, {score})}}));
  };
  EXPECT_EQ(kept(9, 0.3, 0), (Values{0, 0, 1, 0, 0, 2, 0, 1, 0, 0, 1, 2}));
  EXPECT_EQ(kept(2, 0.4, 0), (Values{0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 1}));
  EXPECT_EQ(kept(INT64_MAX, 1, 0.5), (Values{0, 0, 1}));
  EXPECT_EQ(result_of({"NonMaxSuppression", {boxes, scores}}).shape(), (Ints{0, 3}));
  EXPECT_THAT(error_of([&] { kept(1, 2, 0); }), testing::HasSubstr("iou_threshold"));
}

TEST(Compress, KeepsSlicesOrElements) {
  const std::vector<Operand> operands = {floats({2, 3}, {1, 2, 3, 4, 5, 6}),
                                         tensor_of(DType::boolean, {4}, {1, 0, 1, 1})};
  EXPECT_TRUE(is_close(result_of({"Compress", operands}), floats({3}, {1, 3, 4})));
  EXPECT_TRUE(is_close(result_of({"Compress", operands, {{"axis", -on}}}), floats({2, 2}, {1, 3, 4, 6})));
}

TEST(Unique, GivesValuesPlacesAndCountsInEitherOrder) {
  const auto all_of = [](const Tensor& x, const Attributes& attributes) {
    std::string text;
    for (const Tensor& result : run_reference({"Unique", {x}, attributes, 4}))
      text += to_string(read_as<int64_t>(result.view()));
    return text;
  };
  const Tensor x = floats({2, 3}, {2, -1, 2, 0, 7, -0.0});
  EXPECT_EQ(all_of(x, {}), "[-1, 0, 2, 7][1, 3, 0, 4][2, 0, 2, 1, 3, 1][1, 2, 2, 1]");
  EXPECT_EQ(all_of(x, {{"sorted", int64_t{0}}}), "[2, -1, 0, 7][0, 1, 3, 4][0, 1, 0, 2, 3, 2][2, 1, 2, 1]");
  EXPECT_EQ(all_of(x, {{"axis", on}}), "[-1, 2, 7, 0][1, 0][1, 0, 1][1, 2]");
  EXPECT_EQ(all_of(floats({0}, {}), {}), "[][][][]");
  EXPECT_TRUE(is_close(result_of({"Unique", {floats({3}, {NAN, 1, NAN})}}), floats({2}, {1, NAN})));
}

TEST(Unique, SortsStringsByTheirText) {
  Graph graph;
  Builder b(graph);
  const Ints handles = {graph.strings().intern("pear"), graph.strings().intern("fig"),
                        graph.strings().intern("pear")};
  Variable& fruit = b.constant(Constant(make_tensor(DType::string, {3}, handles)));
  graph.add_output("counts", *b.add_with_outputs("Unique", {&fruit}, {}, {true, false, false, true})[3]);
  Session session(std::move(graph), nullptr, true);
  EXPECT_EQ(values_of(run(session, {})[0]), (Values{1, 2}));
}

}  // namespace
}  // namespace firecrest::test
