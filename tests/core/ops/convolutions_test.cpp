#include <gmock/gmock.h>

#include <cmath>

#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

const Tensor one_to_five = floats({1, 1, 5}, {1, 2, 3, 4, 5});
const Tensor tens_and_ones = floats({1, 1, 2}, {10, 1});

Values convolve_row(Attributes attributes) {
  return values_of(result_of({"Conv", {one_to_five, tens_and_ones}, std::move(attributes)}));
}

std::string refusal(std::string_view type, const std::vector<Ints>& shapes,
                    const Attributes& attributes = {}) {
  OperatorCase test_case{type, {}, attributes};
  for (const Ints& shape : shapes) test_case.operands.emplace_back(Random().tensor(shape));
  return error_of([&] { graph_of(test_case, true); });
}

TEST(Conv, StridesDilatesAndPads) {
  EXPECT_EQ(convolve_row({}), (Values{12, 23, 34, 45}));
  EXPECT_EQ(convolve_row({{"strides", Ints{2}}}), (Values{12, 34}));
  EXPECT_EQ(convolve_row({{"dilations", Ints{3}}}), (Values{14, 25}));
  EXPECT_EQ(convolve_row({{"pads", Ints{2, 1}}}), (Values{0, 1, 12, 23, 34, 45, 50}));
}

TEST(Conv, AutoPadChoosesWhereTheOddPadGoes) {
  EXPECT_EQ(convolve_row({{"auto_pad", "SAME_UPPER"}, {"strides", Ints{2}}}), (Values{12, 34, 50}));
  EXPECT_EQ(convolve_row({{"auto_pad", "SAME_LOWER"}, {"strides", Ints{2}}}), (Values{1, 23, 45}));
  EXPECT_EQ(convolve_row({{"auto_pad", "SAME_LOWER"}, {"strides", Ints{5}}}), (Values{12}));
  EXPECT_EQ(convolve_row({{"auto_pad", "VALID"}, {"strides", Ints{2}}}), (Values{12, 34}));
}

TEST(Conv, EachGroupReadsOnlyItsOwnChannels) {
  const Tensor y = result_of(
      {"Conv",
       {floats({2, 2, 1}, {1, 2, 3, 4}), floats({4, 1, 1}, {1, 10, 100, 1000}), floats({4}, {0, 0, 0, 5})},
       {{"group", 2}}});
  EXPECT_TRUE(is_close(y, floats({2, 4, 1}, {1, 10, 200, 2005, 3, 30, 400, 4005}), exact));
}

TEST(Conv, SlidesOverThreeSpatialAxes) {
  const Tensor y = result_of(
      {"Conv", {floats({1, 1, 2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}), floats({1, 1, 2, 1, 1}, {10, 1})}});
  EXPECT_TRUE(is_close(y, floats({1, 1, 1, 2, 2}, {15, 26, 37, 48}), exact));
}

TEST(Conv, WithoutChannelsGivesTheBias) {
  EXPECT_EQ(values_of(result_of({"Conv", {floats({1, 0, 2}, {}), floats({1, 0, 1}, {}), floats({1}, {7})}})),
            (Values{7, 7}));
}

TEST(Conv, FollowsSymbolicSizes) {
  Graph graph;
  const Dim batch = Dim::symbol("batch");
  const Dim height = Dim::symbol("height");
  const Variable& y =
      Builder(graph).add("Conv", {&input(graph, {batch, 3, height, 9}), &input(graph, {8, 3, 3, 3})},
                         {{"pads", Ints{1, 1, 1, 1}}, {"strides", Ints{1, 2}}});
  EXPECT_EQ(y.shape(), (Dims{batch, 8, height, 5}));
  EXPECT_EQ(y.type().order, AxisOrder::channels_first);
}

TEST(Conv, RejectsOperandsThatDoNotFit) {
  EXPECT_THAT(refusal("Conv", {{1, 3, 4}, {2, 2, 1}}), HasSubstr("X must have 2 channels"));
  EXPECT_THAT(refusal("Conv", {{1, 5, 4}, {2, 2, 1}}, {{"group", 2}}), HasSubstr("X must have 4 channels"));
  EXPECT_THAT(refusal("Conv", {{1, 4, 4}, {3, 2, 1}}, {{"group", 2}}), HasSubstr("divide evenly"));
  EXPECT_THAT(refusal("Conv", {{1, 1, 4}, {1, 1, 1, 1}}), HasSubstr("rank of X, 3, not 4"));
  EXPECT_THAT(refusal("Conv", {{1, 1, 4}, {2, 1, 1}, {3}}), HasSubstr("B must have shape [2], not [3]"));
  EXPECT_THAT(refusal("Conv", {{1, 1, 4}, {1, 1, 5}}), HasSubstr("spans 5 does not fit a padded size of 4"));
  EXPECT_THAT(refusal("Conv", {{1, 1, 4}, {1, 1, 0}}), HasSubstr("kernel size must lie between 1"));
}

TEST(Conv, RejectsMalformedAttributes) {
  const auto with = [](const Attributes& attributes) {
    return refusal("Conv", {{1, 1, 4}, {1, 1, 2}}, attributes);
  };
  EXPECT_THAT(with({{"group", 0}}), HasSubstr("group must lie between 1"));
  EXPECT_THAT(with({{"strides", Ints{0}}}), HasSubstr("strides must lie between 1"));
  EXPECT_THAT(with({{"dilations", Ints{INT64_MAX}}}), HasSubstr("dilations must lie between 1"));
  EXPECT_THAT(with({{"pads", Ints{-1, 0}}}), HasSubstr("pads must lie between 0"));
  EXPECT_THAT(with({{"pads", Ints{1}}}), HasSubstr("pads must have 2 values"));
  EXPECT_THAT(with({{"kernel_shape", Ints{3}}}), HasSubstr("must have shape [3], not [2]"));
}

TEST(FusedConv, AddsTheResidualBeforeItClamps) {
  const Tensor y = result_of({"FusedConv",
                              {one_to_five, tens_and_ones, {}, floats({1, 1, 4}, {-20, 1, 2, 3})},
                              {{"min", 0.0F}, {"max", 40.0F}}});
  EXPECT_EQ(values_of(y), (Values{0, 24, 36, 40}));
}

TEST(FusedConv, RejectsAResidualThatWouldBroadcast) {
  EXPECT_THAT(refusal("FusedConv", {{1, 1, 4}, {2, 1, 1}, {2}, {1, 1, 4}}),
              HasSubstr("Z must have shape [1, 2, 4], not [1, 1, 4]"));
}

TEST(ConvNhwc, TakesImagesChannelsLastAndWeightsChannelsFirst) {
  const Tensor y =
      result_of({"ConvNhwc", {floats({1, 1, 2, 2}, {1, 2, 3, 4}), floats({1, 2, 1, 2}, {1000, 100, 10, 1})}});
  EXPECT_TRUE(is_close(y, floats({1, 1, 1, 1}, {1324}), exact));
}

Values spread_row(Attributes attributes) {
  return values_of(result_of({"ConvTranspose",
                              {floats({1, 1, 2}, {1, 2}), floats({1, 1, 3}, {100, 10, 1})},
                              std::move(attributes)}));
}

TEST(ConvTranspose, PaddingIsCutOffAndOutputPaddingIsAddedAtTheEnd) {
  EXPECT_EQ(spread_row({}), (Values{100, 210, 21, 2}));
  EXPECT_EQ(spread_row({{"strides", Ints{2}}, {"pads", Ints{1, 2}}}), (Values{10, 201}));
  EXPECT_EQ(spread_row({{"strides", Ints{2}}, {"pads", Ints{1, 1}}, {"output_padding", Ints{1}}}),
            (Values{10, 201, 20, 2}));
  EXPECT_EQ(spread_row({{"dilations", Ints{2}}, {"output_padding", Ints{1}}}),
            (Values{100, 200, 10, 20, 1, 2, 0}));
}

TEST(ConvTranspose, AGivenOrSameSizeDecidesThePadding) {
  const auto doubled = [](Attributes attributes) { return spread_row(attributes.set("strides", Ints{2})); };
  EXPECT_EQ(doubled({{"auto_pad", "SAME_UPPER"}}), (Values{100, 10, 201, 20}));
  EXPECT_EQ(doubled({{"auto_pad", "SAME_LOWER"}}), (Values{10, 201, 20, 2}));
  EXPECT_EQ(doubled({{"output_shape", Ints{4}}, {"pads", Ints{3, 3}}}), (Values{10, 201, 20, 2}));
  EXPECT_EQ(doubled({{"output_shape", Ints{1, 1, 6}}}), (Values{100, 10, 201, 20, 2, 0}));
}

TEST(ConvTranspose, EachGroupOfChannelsHasItsOwnFilters) {
  const Tensor y = result_of({"ConvTranspose",
                              {floats({1, 4, 1, 1, 1}, {1, 10, 100, 1000}),
                               floats({4, 2, 1, 1, 1}, {1, 2, 3, 4, 5, 6, 7, 8}), floats({4}, {0, 0, 1, 2})},
                              {{"group", 2}}});
  EXPECT_TRUE(is_close(y, floats({1, 4, 1, 1, 1}, {31, 42, 7501, 8602})));
}

TEST(ConvTranspose, SizesAreSymbolic) {
  Graph graph;
  const Dim n = Dim::symbol("n");
  const Variable& y =
      Builder(graph).add("ConvTranspose", {&input(graph, {1, 2, n}), &input(graph, {2, 3, 4})},
                         {{"strides", Ints{2}}, {"pads", Ints{1, 1}}});
  EXPECT_EQ(y.shape(), (Dims{1, 3, n * 2}));
}

TEST(ConvTranspose, ImpossibleGeometryIsNamed) {
  EXPECT_THAT(refusal("ConvTranspose", {{1, 2, 3}, {3, 1, 1}}), HasSubstr("The channels of X"));
  EXPECT_THAT(refusal("ConvTranspose", {{1, 3, 3}, {3, 1, 1}}, {{"group", 2}}), HasSubstr("divide evenly"));
  EXPECT_THAT(refusal("ConvTranspose", {{1, 1, 3}, {1, 1, 1}}, {{"pads", Ints{2, 2}}}),
              HasSubstr("would be -1"));
  EXPECT_THAT(refusal("ConvTranspose", {{1, 1, 3}, {1, 1, 1}}, {{"output_shape", Ints{2, 2}}}),
              HasSubstr("output_shape must have 1"));
}

}  // namespace
}  // namespace firecrest::test
