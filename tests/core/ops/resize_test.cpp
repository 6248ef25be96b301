#include <cmath>

#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

Tensor row(const Values& values) { return floats({std::ssize(values)}, values); }

Tensor scaled(const Tensor& x, const Values& scales, Attributes attributes = {}) {
  return result_of({"Resize", {x, {}, row(scales)}, std::move(attributes)});
}

Tensor sized(const Tensor& x, const Ints& sizes, Attributes attributes = {}) {
  return result_of({"Resize", {x, {}, {}, int64s(sizes)}, std::move(attributes)});
}

Attributes form(const char* mode, const char* transformation) {
  return {{"mode", mode}, {"coordinate_transformation_mode", transformation}};
}

TEST(Resize, EachTransformationSamplesItsOwnCoordinates) {
  const Tensor ramp = row({0, 1, 2, 3});
  const std::pair<const char*, Values> cases[] = {{"half_pixel", {0.5, 2.5}},
                                                  {"pytorch_half_pixel", {0.5, 2.5}},
                                                  {"align_corners", {0, 3}},
                                                  {"asymmetric", {0, 2}},
                                                  {"tf_half_pixel_for_nn", {1, 3}}};
  for (const auto& [name, expected] : cases)
    EXPECT_EQ(values_of(sized(ramp, {2}, form("linear", name))), expected) << name;
  EXPECT_EQ(values_of(sized(ramp, {1}, form("linear", "half_pixel"))), Values{1.5});
  EXPECT_EQ(values_of(sized(ramp, {1}, form("linear", "pytorch_half_pixel"))), Values{0});
  EXPECT_TRUE(is_close(scaled(ramp, {0.6}, form("linear", "half_pixel_symmetric")), row({2.0 / 3, 7.0 / 3})));
}

TEST(Resize, CornersStayAlignedWhereAScaleGivesNoWholeSize) {
  const Tensor ramp = row({0, 1, 2, 3, 4});
  EXPECT_EQ(values_of(scaled(ramp, {0.5}, form("linear", "align_corners"))), (Values{0, 4}));
  EXPECT_EQ(values_of(scaled(ramp, {0.75}, form("linear", "align_corners"))), (Values{0, 2, 4}));
}

TEST(Resize, EachNearestModeBreaksTiesItsOwnWay) {
  const std::pair<const char*, Values> cases[] = {{"round_prefer_floor", {0, 0, 0, 1, 1}},
                                                  {"round_prefer_ceil", {0, 0, 1, 1, 1}},
                                                  {"floor", {0, 0, 0, 0, 1}},
                                                  {"ceil", {0, 1, 1, 1, 1}}};
  for (const auto& [name, expected] : cases)
    EXPECT_EQ(values_of(sized(row({0, 1}), {5}, form("nearest", "align_corners").set("nearest_mode", name))),
              expected);
}

TEST(Resize, ADecimalScaleMeansItsDecimalValue) {
  const Tensor ramp = row({0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_EQ(scaled(ramp, {0.7}).shape(), Ints{7});
  EXPECT_EQ(values_of(scaled(ramp, {0.6}, form("nearest", "asymmetric").set("nearest_mode", "floor"))),
            (Values{0, 1, 3, 5, 6, 8}));
}

TEST(Resize, CubicRepeatsTheEdgeOrExcludesIt) {
  const Tensor step = row({0, 32});
  Attributes cubic = form("cubic", "asymmetric");
  EXPECT_EQ(values_of(scaled(step, {2}, cubic)), (Values{0, 16, 32, 35}));
  EXPECT_TRUE(is_close(scaled(step, {2}, cubic.set("exclude_outside", 1)), row({0, 16, 32, 38})));
}

TEST(Resize, AntialiasingWidensTheFilterOnlyWhenShrinking) {
  const Attributes smooth = form("linear", "half_pixel").set("antialias", 1);
  EXPECT_EQ(values_of(scaled(row({0, 0, 8, 0, 0, 0}), {0.5}, smooth)), (Values{1, 3, 0}));
  EXPECT_EQ(values_of(scaled(row({0, 4}), {2}, smooth)), (Values{0, 1, 3, 4}));
}

TEST(Resize, ACropExtrapolatesOutsideTheInput) {
  for (const char* mode : {"nearest", "linear", "cubic"}) {
    const Attributes crop = form(mode, "tf_crop_and_resize").set("extrapolation_value", 9.0F);
    EXPECT_EQ(values_of(result_of({"Resize", {row({1, 2, 3}), row({0.5, 1.5}), {}, int64s({3})}, crop})),
              (Values{2, 3, 9}));
  }
}

TEST(Resize, ListedAxesMayKeepTheirAspectRatio) {
  const auto shape_with = [](const char* policy) {
    return sized(Random().tensor({2, 3, 6}), {9, 9},
                 {{"axes", Ints{-1, 1}}, {"keep_aspect_ratio_policy", policy}})
        .shape();
  };
  EXPECT_EQ(shape_with("stretch"), (Ints{2, 9, 9}));
  EXPECT_EQ(shape_with("not_larger"), (Ints{2, 5, 9}));
  EXPECT_EQ(shape_with("not_smaller"), (Ints{2, 9, 18}));
}

TEST(Resize, EmptyTensorsStandForInputsThatAreLeftOut) {
  EXPECT_EQ(values_of(result_of({"Resize", {row({1, 2}), row({}), row({}), int64s({4})}})),
            (Values{1, 1, 2, 2}));
}

TEST(Resize, AnInfinityStaysOutOfPositionsThatDoNotWeighIt) {
  EXPECT_EQ(values_of(sized(row({1, INFINITY}), {3}, form("linear", "align_corners"))),
            (Values{1, INFINITY, INFINITY}));
}

TEST(Resize, IntegersAreMovedWholeOrRoundedAndSaturated) {
  const int64_t large = (int64_t{1} << 60) + 1;
  EXPECT_TRUE(is_close(scaled(int64s({large}), {2}), int64s({large, large})));
  EXPECT_EQ(values_of(scaled(tensor_of(DType::uint8, {2}, {0, 255}), {2}, form("cubic", "asymmetric"))),
            (Values{0, 128, 255, 255}));
}

class ResizeShapes : public SymbolicFixture {
 protected:
  Variable* scales(const Values& values) { return &b.constant(Constant(row(values))); }
};

TEST_F(ResizeShapes, AreSymbolicWhereThatIsExact) {
  const Dims shape = *add("Resize", {input({m, n, n, n}), nullptr, scales({1, 2, 1.5, 0.7})})->shape();
  EXPECT_EQ(Dims(shape.begin(), shape.end() - 1), (Dims{m, n * 2, floor_div(n * 3, 2)}));
  EXPECT_FALSE(shape[3].is_bindable());
  EXPECT_EQ(add("Resize", {input({m, 3}), nullptr, scales({}), sizes({m, n + 1})})->shape(),
            (Dims{m, n + 1}));
}

TEST_F(ResizeShapes, BadOperandsAreNamed) {
  Variable* x = input({2, 3});
  EXPECT_THAT(refusal("Resize", {x}), HasSubstr("Exactly one of scales and sizes"));
  EXPECT_THAT(refusal("Resize", {x, nullptr, scales({1, 2}), ints({2, 6})}), HasSubstr("Exactly one"));
  EXPECT_THAT(refusal("Resize", {x, nullptr, scales({2})}), HasSubstr("scales must have shape [2]"));
  EXPECT_THAT(refusal("Resize", {x, nullptr, scales({1, NAN})}), HasSubstr("above 0"));
  EXPECT_THAT(refusal("Resize", {x, nullptr, scales({1, 1e9})}), HasSubstr("2^31"));
  EXPECT_THAT(refusal("Resize", {input({0}), nullptr, nullptr, ints({2})}), HasSubstr("empty shape"));
  EXPECT_THAT(refusal("Resize", {x, scales({0, 1}), scales({1, 2})}, form("linear", "tf_crop_and_resize")),
              HasSubstr("roi must have shape [4]"));
  EXPECT_THAT(refusal("Resize", {input({1}, DType::boolean), nullptr, scales({2})}, {{"mode", "linear"}}),
              HasSubstr("cannot be interpolated"));
}

}  // namespace
}  // namespace firecrest::test
