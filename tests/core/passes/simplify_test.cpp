#include <gmock/gmock.h>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

TEST(Simplify, NoOpsGoEvenBeforeAnOutput) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& cast = n.add("Cast", {&n("Identity", n.in({2, 3}))}, {{"to", int64_t{1}}});
              n.out(n("Expand", n.reshape(cast, {2, 3}), n.ints({1, 3})));
            }),
            "");
}

TEST(Simplify, TransposesMergeAndOnlyTheIdentityGoes) {
  const auto twice = [](const Ints& inner, const Ints& outer) {
    return rewritten([&](Net& n) { n.out(n.transpose(n.transpose(n.in({2, 2, 2}), inner), outer)); });
  };
  EXPECT_EQ(twice({1, 2, 0}, {2, 0, 1}), "");
  EXPECT_EQ(twice({1, 2, 0}, {0, 2, 1}), "Transpose");
}

TEST(Simplify, VariadicsBecomeChainsAndSquaresProducts) {
  EXPECT_EQ(rewritten([](Net& n) { n.out(n.add("Max", {&n.in({2, 1}), &n.in({3}), &n("Sum", n.in({}))})); }),
            "Max Max");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Pow", n.in({3}), n.number(2))); }), "Mul");
}

TEST(Simplify, DropoutAndSinglePartsGo) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& joined = n.add("Concat", {&n("Dropout", n.in({batch(), 3}))}, {{"axis", int64_t{1}}});
              n.out(n("Tile", n("Split", joined), n.ints({1, 1})));
            }),
            "");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Tile", n.in({batch(), 3}), n.ints({2, 1}))); }), "Tile");
}

TEST(Simplify, ASliceGoesOnlyIfItTakesEverythingInOrder) {
  const auto sliced = [](int64_t start, int64_t end, int64_t step) {
    return rewritten([&](Net& n) {
      n.out(n.add("Slice",
                  {&n.in({batch(), 3}), &n.ints({start}), &n.ints({end}), &n.ints({0}), &n.ints({step})}));
    });
  };
  EXPECT_EQ(sliced(0, INT64_MAX, 1), "");
  EXPECT_EQ(sliced(0, 2, 1), "Slice");
  EXPECT_EQ(sliced(0, INT64_MAX, 2), "Slice");
  EXPECT_EQ(sliced(-1, INT64_MIN, -1), "Slice");
}

TEST(Simplify, APadThatShiftsIsNoNoOp) {
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Pad", n.in({3}), n.ints({0, 0}))); }), "");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Pad", n.in({3}), n.ints({1, -1}))); }), "Pad");
}

TEST(Simplify, AResizeGoesOnlyAtAScaleOfOne) {
  const auto scaled = [](double scale) {
    return rewritten([&](Net& n) {
      n.out(n.add("Resize", {&n.in({3}), nullptr, &n.filled({1}, scale)}, {{"mode", "linear"}}));
    });
  };
  EXPECT_EQ(scaled(1), "");
  EXPECT_EQ(scaled(1.25), "Resize");
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({batch(), 3});
              n.out(n.add("Resize", {&x, nullptr, nullptr, &n("Shape", x)}));
            }),
            "");
  EXPECT_EQ(
      rewritten([](Net& n) {
        n.out(n.add("Resize", {&n.in({3}), &n.constant(Constant(floats({2}, {1, 0}))), nullptr, &n.ints({3})},
                    {{"coordinate_transformation_mode", "tf_crop_and_resize"}}));
      }),
      "Resize");
}

TEST(Simplify, ConcatDropsOnlyOperandsThatAreEmptyAlongItsAxis) {
  const auto joined = [](const Dims& first, const Dims& second) {
    return rewritten(
        [&](Net& n) { n.out(n.add("Concat", {&n.in(first), &n.in(second)}, {{"axis", int64_t{-1}}})); });
  };
  EXPECT_EQ(joined({2, 0}, {2, 3}), "");
  EXPECT_EQ(joined({0, 2}, {0, 3}), "Concat");
  EXPECT_EQ(joined({2, 0}, {2, 0}), "Concat");
  EXPECT_EQ(joined({2, batch()}, {2, 3}), "Concat");
}

std::string cast_twice(DType from, DType middle, DType to, double range = 70000) {
  return rewritten([&](Net& n) {
    n.feed_range = range;
    n.is_exact = true;
    // The builder's `cast` would leave out one that changes nothing.
    const auto cast = [&](Variable& x, DType dtype) {
      return &n.add("Cast", {&x}, {{"to", static_cast<int64_t>(dtype)}});
    };
    n.out(*cast(*cast(n.in({50}, from), middle), to));
  });
}

TEST(Simplify, CastsMergeOnlyThroughADTypeThatLosesNothing) {
  using enum DType;
  EXPECT_EQ(cast_twice(float16, float32, float16), "");
  EXPECT_EQ(cast_twice(boolean, float32, boolean), "");
  EXPECT_EQ(cast_twice(int32, int64, float32), "Cast");
  EXPECT_EQ(cast_twice(float32, float16, float32), "Cast Cast");
  EXPECT_EQ(cast_twice(float16, bfloat16, float16), "Cast Cast");
  EXPECT_EQ(cast_twice(int32, float32, int32), "Cast Cast");
  EXPECT_EQ(cast_twice(int8, uint32, int64), "Cast Cast");
  EXPECT_EQ(cast_twice(uint8, int8, int32), "Cast Cast");
  EXPECT_EQ(cast_twice(int8, float32, uint64), "Cast Cast");
}

TEST(Simplify, EveryChainOfTwoCastsKeepsItsResult) {
  using enum DType;
  const auto dtypes = {boolean, int8,   uint8,    int16,   int32,   uint32,
                       int64,   uint64, bfloat16, float16, float32, float64};
  for (const DType from : dtypes) {
    for (const DType middle : dtypes) {
      for (const DType to : dtypes) cast_twice(from, middle, to, from == float16 ? 300 : 3e9);
    }
  }
}

TEST(Simplify, AChainOfReshapesIsOneWhereZerosCopyTheSameSizes) {
  const auto twice = [](const Ints& inner, const Ints& outer) {
    return rewritten([&](Net& n) { n.out(n.reshape(n.reshape(n.in({batch(), 4, 6}), inner), outer)); });
  };
  EXPECT_EQ(twice({0, 24}, {0, 4, -1}), "");
  EXPECT_EQ(twice({0, 3, 8}, {0, 0, 2, -1}), "Reshape");
  EXPECT_EQ(twice({-1, 2, 3}, {0, -1}), "Reshape");
  EXPECT_EQ(twice({2, 12, -1}, {-1, 0}), "Reshape");
}

TEST(Simplify, ViewsMergeOnlyIfConstantSizesSayTheSameForAnEmptyBatch) {
  EXPECT_EQ(
      rewritten([](Net& n) { n.out(n("Flatten", n("Unsqueeze", n.in({batch(), 2, 3}), n.ints({1})))); }),
      "Reshape");
  EXPECT_EQ(rewritten([](Net& n) {
              n.out(n("Flatten", n("Unsqueeze", n.in({batch(), 2, batch()}), n.ints({1}))));
            }),
            "Unsqueeze Flatten");
  EXPECT_EQ(rewritten([](Net& n) {
              const Attributes literally = {{"allowzero", int64_t{1}}};
              Variable& inner = n.add("Reshape", {&n.in({batch(), 3, 0}), &n.ints({5, 0, 2})}, literally);
              n.out(n.add("Reshape", {&inner, &n.ints({0, 7})}, literally));
            }),
            "Reshape");
}

TEST(Simplify, AProductOfMatricesTakesTheirTransposes) {
  EXPECT_EQ(rewritten([](Net& n) {
              n.out(n("MatMul", n("Transpose", n.in({3, 2})), n("Transpose", n.in({4, 3}))));
            }),
            "Gemm");
  EXPECT_EQ(rewritten([](Net& n) {
              n.out(n.add("Gemm", {&n("Transpose", n.in({3, 3})), &n.in({3, 3}), &n.in({3})},
                          {{"transA", int64_t{1}}, {"beta", 2.0F}}));
            }),
            "Gemm");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("MatMul", n.in({2, 3, 3}), n("Transpose", n.in({3, 3})))); }),
            "Transpose MatMul");
}

}  // namespace
}  // namespace firecrest::test
