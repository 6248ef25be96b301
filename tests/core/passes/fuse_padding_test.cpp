#include <gmock/gmock.h>

#include <cmath>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

struct Border {
  Ints pads = {0, 0, 1, 0, 0, 0, 0, 1};
  double value = 0;
  std::string mode = "constant";
  Ints axes;
};

std::string padded(const Border& border, std::string_view type, Attributes attributes = {}) {
  attributes.set("kernel_shape", Ints{3, 3});
  return rewritten([&](Net& n) {
    Variable& image = n.add("Pad",
                            {&n.in({batch(), 2, batch(), 5}), &n.ints(border.pads), &n.number(border.value),
                             border.axes.empty() ? nullptr : &n.ints(border.axes)},
                            {{"mode", border.mode}});
    Variable* weights = type == "Conv" ? &n.weights({2, (*image.shape())[1].value(), 3, 3}) : nullptr;
    n.out(n.add(type, {&image, weights}, attributes));
  });
}

const Attributes own_padding = {{"pads", Ints{1, 1, 1, 0}}, {"strides", Ints{2, 2}}};

TEST(FusePadding, AConvolutionAddsZerosToItsOwnPadding) {
  EXPECT_EQ(padded({}, "Conv"), "Conv");
  EXPECT_EQ(padded({}, "Conv", own_padding), "Conv");
  EXPECT_EQ(padded({.pads = {2, 1, 0, 3}, .axes = {-1, 2}}, "Conv"), "Conv");
  EXPECT_EQ(padded({}, "Conv", {{"auto_pad", "VALID"}}), "Conv");
  EXPECT_EQ(padded({}, "Conv", {{"auto_pad", "SAME_LOWER"}}), "Conv");
}

TEST(FusePadding, OtherBordersStay) {
  EXPECT_EQ(padded({.value = 1.5}, "Conv"), "Pad Conv");
  EXPECT_EQ(padded({.mode = "edge"}, "Conv"), "Pad Conv");
  EXPECT_EQ(padded({.pads = {0, 0, 1, -1, 0, 0, 0, 0}}, "Conv"), "Pad Conv");
  EXPECT_EQ(padded({.pads = {0, 1, 1, 0, 0, 0, 0, 0}}, "Conv"), "Pad Conv");
  EXPECT_EQ(padded({}, "Conv", {{"auto_pad", "SAME_UPPER"}, {"strides", Ints{2, 2}}}), "Pad Conv");
}

TEST(FusePadding, AnAverageTakesZerosOnlyIfItCountsAllOfItsPadding) {
  EXPECT_EQ(padded({}, "AveragePool"), "AveragePool");
  EXPECT_EQ(padded({}, "AveragePool", Attributes(own_padding).set("count_include_pad", int64_t{1})),
            "AveragePool");
  EXPECT_EQ(padded({}, "AveragePool", own_padding), "Pad AveragePool");
  EXPECT_EQ(padded({}, "AveragePool", {{"ceil_mode", int64_t{1}}, {"strides", Ints{2, 2}}}),
            "Pad AveragePool");
  EXPECT_EQ(padded({.pads = {3, 0}, .axes = {2}}, "AveragePool"), "Pad AveragePool");
}

TEST(FusePadding, MaxPoolTakesOnlyMinusInfinity) {
  EXPECT_EQ(padded({}, "MaxPool"), "Pad MaxPool");
  EXPECT_EQ(padded({.value = -HUGE_VAL}, "MaxPool", own_padding), "MaxPool");
}

TEST(FusePadding, AShiftBeforeThePadDoesNotReachTheBorder) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& image =
                  n("Pad", n("Add", n.in({1, 2, 4}), n.number(0.5)), n.ints({0, 0, 1, 0, 0, 1}));
              n.out(n("Conv", image, n.weights({2, 2, 3})));
            }),
            "Add Conv");
}

}  // namespace
}  // namespace firecrest::test
