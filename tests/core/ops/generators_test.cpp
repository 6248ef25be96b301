#include <cmath>

#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest {
namespace {

using testing::HasSubstr;
using Generators = SymbolicFixture;

TEST_F(Generators, ConstantOfShapeTakesSymbolicSizesAndGivesSmallElements) {
  const Constant seven(make_tensor<int64_t>(DType::int64, {1}, {7}));
  EXPECT_EQ(add("ConstantOfShape", {sizes({m, n})})->type().to_string(), "float32 [m, n]");
  EXPECT_EQ(elements_of(add("ConstantOfShape", {ints({2})}, {{"value", seven}})), "[7, 7]");
  EXPECT_EQ(values_of(add("ConstantOfShape", {ints({})}, {{"value", seven}})), Ints{7});
}

TEST_F(Generators, ConstantOfShapeRejectsANegativeSizeAndALongValue) {
  const Constant pair(make_tensor<int64_t>(DType::int64, {2}, {1, 2}));
  EXPECT_THAT(refusal("ConstantOfShape", {ints({2, -1})}), HasSubstr("must not be negative; got [2, -1]"));
  EXPECT_THAT(refusal("ConstantOfShape", {ints({2})}, {{"value", pair}}), HasSubstr("one element"));
}

TEST_F(Generators, RangeHasASymbolicLength) {
  EXPECT_EQ(shape_of(add("Range", {scalar(0), size(n), scalar(1)})), "[n]");
  const Dim countdown = add("Range", {size(n), scalar(3), scalar(-2)})->shape()->front();
  EXPECT_EQ(countdown.evaluate({{n, 1}}), 0);
  EXPECT_EQ(countdown.evaluate({{n, 8}}), 3);
  EXPECT_EQ(elements_of(add("Range", {size(n), size(n + 2), scalar(1)})), "[n, 1 + n]");
}

TEST_F(Generators, RangeSpansAllOfInt64Exactly) {
  const auto exactly = [&](int64_t value) { return constant(DType::int64, {}, {value}); };
  EXPECT_EQ(values_of(add("Range", {exactly(INT64_MIN), exactly(INT64_MAX), exactly(INT64_MAX)})),
            (Ints{INT64_MIN, -1, INT64_MAX - 1}));
  EXPECT_THAT(refusal("Range", {exactly(INT64_MIN), exactly(INT64_MAX), scalar(1)}), HasSubstr("limit"));
}

TEST_F(Generators, RangeOfFloatsStopsBeforeItsLimit) {
  const auto real = [&](double value) { return scalar(value, DType::float32); };
  EXPECT_EQ(read_as<double>(compute(add("Range", {real(1), real(0), real(-0.25)})).view()),
            (std::vector{1.0, 0.75, 0.5, 0.25}));
  EXPECT_EQ(shape_of(add("Range", {real(1), real(0), real(1)})), "[0]");
  EXPECT_THAT(refusal("Range", {real(0), real(NAN), real(1)}), HasSubstr("NaN"));
}

TEST_F(Generators, RangeRejectsAZeroDeltaAndLists) {
  EXPECT_THAT(refusal("Range", {scalar(0), scalar(3), scalar(0)}), HasSubstr("must not be 0"));
  EXPECT_THAT(refusal("Range", {ints({}), scalar(3), scalar(1)}), HasSubstr("one element"));
}

}  // namespace
}  // namespace firecrest
