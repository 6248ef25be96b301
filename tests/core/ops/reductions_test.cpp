#include <gmock/gmock.h>

#include <cmath>

#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

TEST(Reduce, EachOperatorHasItsFormulaAndItsResultForAnEmptySet) {
  const struct {
    const char* type;
    double of_values;
    double of_nothing;
  } cases[] = {
      {"ReduceSum", 1, 0},
      {"ReduceMean", 0.5, NAN},
      {"ReduceMax", 4, -INFINITY},
      {"ReduceMin", -3, INFINITY},
      {"ReduceProd", -12, 1},
      {"ReduceL1", 7, 0},
      {"ReduceL2", 5, 0},
      {"ReduceSumSquare", 25, 0},
      {"ReduceLogSum", 0, -INFINITY},
      {"ReduceLogSumExp", 4.000911466, -INFINITY},
  };
  for (const auto& [type, of_values, of_nothing] : cases) {
    EXPECT_TRUE(is_close(result_of({type, {floats({2}, {-3, 4})}}), floats({1}, {of_values}))) << type;
    EXPECT_TRUE(is_close(result_of({type, {floats({0}, {})}}), floats({1}, {of_nothing}))) << type;
  }
}

TEST(Reduce, TakesAxesThatAreApartOrNegativeOrFedAtRunTime) {
  const Tensor y = result_of(
      {"ReduceSum", {floats({2, 2, 2}, {1, 2, 3, 4, 10, 20, 30, 40}), int64s({-1, 0})}, {{"keepdims", 0}}});
  EXPECT_TRUE(is_close(y, floats({2}, {33, 77})));
}

TEST(Reduce, OverNoAxesStillAppliesTheRestOfTheFormula) {
  EXPECT_EQ(values_of(result_of({"ReduceSumSquare", {floats({2}, {-3, 4})}, {{"noop_with_empty_axes", 1}}})),
            (Values{9, 16}));
}

TEST(Reduce, EmptyExtremesAreTheLimitsOfTheDtype) {
  const auto of_nothing = [](const char* type, DType dtype) {
    return values_of(result_of({type, {tensor_of(dtype, {0}, {})}}))[0];
  };
  EXPECT_EQ(of_nothing("ReduceMax", DType::int8), -128);
  EXPECT_EQ(of_nothing("ReduceMin", DType::int32), INT32_MAX);
  EXPECT_EQ(of_nothing("ReduceMin", DType::uint8), 255);
  EXPECT_EQ(of_nothing("ReduceMax", DType::boolean), 0);
  EXPECT_EQ(of_nothing("ReduceMin", DType::boolean), 1);
  EXPECT_EQ(of_nothing("ReduceMean", DType::int32), 0);
}

TEST(Reduce, IntegersStayExactAndTheirMeanTruncates) {
  EXPECT_TRUE(is_close(result_of({"ReduceSum", {int64s({INT64_MAX, -2})}}), int64s({INT64_MAX - 2})));
  EXPECT_TRUE(is_close(result_of({"ReduceMean", {int64s({-3, -4})}}), int64s({-3})));
}

TEST(Reduce, ExtremesKeepNanAndLogSumExpDoesNotOverflow) {
  for (const char* type : {"ReduceMax", "ReduceMin"})
    EXPECT_TRUE(is_close(result_of({type, {floats({3}, {1, NAN, 2})}}), floats({1}, {NAN})));
  EXPECT_TRUE(
      is_close(result_of({"ReduceLogSumExp", {floats({2}, {1000, 1000})}}), floats({1}, {1000.693147})));
}

TEST(Reduce, FollowsTheProductAndSumOfASymbolicShape) {
  Graph graph;
  Builder b(graph);
  const Dim batch = Dim::symbol("batch");
  Variable& shape = b.add("Shape", {&input(graph, {batch, 3})});
  EXPECT_EQ(b.add("ReduceProd", {&shape}).type().elements, Dims{batch * 3});
  EXPECT_EQ(b.add("ReduceSum", {&shape}, {{"keepdims", 0}}).type().elements, Dims{batch + 3});
  EXPECT_EQ(b.add("ReduceMean", {&shape}).type().elements, std::nullopt);
}

TEST(Reduce, RejectsAxesThatRepeatOrDoNotExist) {
  const auto refusal = [](const Ints& axes) {
    return error_of([&] { result_of({"ReduceSum", {floats({1, 1}, {1}), int64s(axes)}}); });
  };
  EXPECT_THAT(refusal({1, -1}), HasSubstr("name one axis twice"));
  EXPECT_THAT(refusal({2}), HasSubstr("Axis 2 is out of range"));
}

TEST(ArgMax, TiesGoToTheFirstOrOnRequestTheLast) {
  const Tensor x = floats({2, 4}, {7, 1, 7, 1, 0, NAN, 9, NAN});
  EXPECT_EQ(values_of(result_of({"ArgMax", {x}, {{"axis", 1}}})), (Values{0, 1}));
  EXPECT_EQ(values_of(result_of({"ArgMin", {x}, {{"axis", 1}, {"select_last_index", 1}}})), (Values{3, 3}));
}

TEST(ArgMax, TellsLargeIntegersApart) {
  EXPECT_EQ(values_of(result_of({"ArgMax", {int64s({INT64_MAX - 1, INT64_MAX})}})), (Values{1}));
}

TEST(ArgMax, RejectsAnEmptyAxis) {
  EXPECT_THAT(error_of([] { result_of({"ArgMax", {floats({0, 2}, {})}}); }),
              HasSubstr("must have an element"));
}

}  // namespace
}  // namespace firecrest::test
