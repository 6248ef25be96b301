#include <cmath>

#include "tests/core/cpu/step_inputs.h"

namespace firecrest::test {
namespace {

constexpr const char* float_reductions[] = {"ReduceSum",    "ReduceMean",     "ReduceMax", "ReduceMin",
                                            "ReduceProd",   "ReduceL1",       "ReduceL2",  "ReduceSumSquare",
                                            "ReduceLogSum", "ReduceLogSumExp"};

OperatorCase reduction(const char* type, const Tensor& x, const Ints& axes) {
  return {
      type, {x, constant(int64s(axes))}, {{"noop_with_empty_axes", 1}, {"keepdims", std::ssize(axes) % 2}}};
}

Ints axes_in(unsigned mask) {
  Ints axes;
  for (int64_t axis = 0; mask >> axis; ++axis) {
    if (mask >> axis & 1) axes.push_back(axis);
  }
  return axes;
}

TEST(ReductionStep, MatchesOverEverySetOfAxes) {
  Random random;
  const Tensor x = random.tensor({2, 3, 1, 2, 19}, DType::float32, 0.8, 1.2);
  const Tensor later = random.tensor({3, 2, 2, 2, 2}, DType::float32, 0.8, 1.2);
  for (const char* type : float_reductions) {
    for (unsigned mask = 0; mask < 32; ++mask) {
      ASSERT_TRUE(tuned_matches_reference(reduction(type, x, axes_in(mask)), {}, {{later}})) << mask;
    }
  }
}

TEST(ReductionStep, MatchesOnSignedValuesAcrossBlocksAndThreads) {
  Random random;
  const Tensor x = whole_floats(random, {3, 70, 133});
  for (const char* type :
       {"ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1", "ReduceL2", "ReduceLogSumExp"}) {
    for (unsigned mask = 1; mask < 8; ++mask)
      EXPECT_TRUE(tuned_matches_reference(reduction(type, x, axes_in(mask)))) << mask;
  }
}

TEST(ReductionStep, ALongSumKeepsItsDigits) {
  const Tensor x = floats({1 << 18, 2}, Values(1 << 19, 0.1));
  for (const Ints& axes : {Ints{0}, Ints{0, 1}})
    EXPECT_TRUE(tuned_matches_reference(reduction("ReduceSum", x, axes)));
}

TEST(ReductionStep, TreatsNanInfinitiesAndEmptySetsAsTheReferenceDoes) {
  Values values(18 * 18, 1);
  values[1] = NAN;
  values[2 * 18 + 17] = INFINITY;
  std::fill_n(values.begin() + 5 * 18, 18, -INFINITY);
  values[7 * 18 + 7] = 500;
  for (const char* type : float_reductions) {
    for (const int64_t axis : {0, 1}) {
      EXPECT_TRUE(tuned_matches_reference(reduction(type, floats({18, 18}, values), {axis}), {},
                                          {{floats({0, 3}, {})}}));
    }
  }
}

TEST(ReductionStep, FollowsAxesThatChangeBetweenRuns) {
  const Tensor x = Random().tensor({4, 4});
  EXPECT_TRUE(tuned_matches_reference({"ReduceSum", {x, int64s({0})}}, {}, {{x, int64s({1})}}));
}

TEST(ReductionStep, IntegersWrapAsTheReferenceDoes) {
  Random random;
  for (const DType dtype : {DType::int32, DType::int64}) {
    const Tensor x = random.tensor({3, 4, 18}, dtype, -2e9, 2e9);
    for (const char* type : {"ReduceSum", "ReduceProd", "ReduceMax", "ReduceMin"}) {
      for (unsigned mask = 0; mask < 8; ++mask) {
        EXPECT_TRUE(tuned_matches_reference(reduction(type, x, axes_in(mask)), exact,
                                            {{random.tensor({2, 0, 2}, dtype)}}))
            << mask;
      }
    }
  }
}

TEST(ExtremeStep, BreaksTiesAsTheReferenceDoes) {
  Random random;
  const Ints shape = {3, 5, 18};
  const Tensor with_nan = whole_floats(random, shape);
  for (const size_t i : {0, 20, 25, 110}) with_nan.elements<float>()[i] = NAN;
  for (const Tensor& x :
       {with_nan, random.tensor(shape, DType::int32, -3, 3), random.tensor(shape, DType::int64, -3, 3)}) {
    for (const char* type : {"ArgMax", "ArgMin"}) {
      for (int64_t form = 0; form < 6; ++form) {
        EXPECT_TRUE(
            tuned_matches_reference({type, {x}, {{"axis", form / 2}, {"select_last_index", form % 2}}}))
            << form;
      }
    }
  }
}

}  // namespace
}  // namespace firecrest::test
