#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest {
namespace {

using testing::HasSubstr;

class Casts : public SymbolicFixture {
 protected:
  Variable* cast(Variable* value, DType to) {
    return add("Cast", {value}, {{"to", static_cast<int64_t>(to)}});
  }
};

TEST_F(Casts, SymbolicSizesSurviveOnlyCastsThatHoldThem) {
  EXPECT_EQ(elements_of(cast(sizes({n, -1}), DType::int32)), "[n, -1]");
  EXPECT_EQ(elements_of(cast(sizes({n}), DType::int8)), "unknown");
  EXPECT_EQ(elements_of(cast(sizes({n}), DType::boolean)), "unknown");
}

TEST_F(Casts, KnownElementsWrapAsTheKernelDoes) {
  Variable* values = ints({200, -1, 256, 0});
  EXPECT_EQ(elements_of(cast(values, DType::int8)), "[-56, -1, 0, 0]");
  EXPECT_EQ(values_of(cast(values, DType::int8)), (Ints{-56, -1, 0, 0}));
  EXPECT_EQ(elements_of(cast(values, DType::boolean)), "[1, 1, 1, 0]");
}

TEST_F(Casts, LargeIntegersKeepEveryBit) {
  const Ints values = {INT64_MAX, -(int64_t{1} << 53) - 1};
  EXPECT_EQ(values_of(cast(cast(ints(values), DType::uint64), DType::int64)), values);
}

TEST_F(Casts, PackedIntegersWrapAndKeepTheirSign) {
  Variable* values = ints({-9, -2, 1, 7, 8});
  EXPECT_EQ(values_of(cast(cast(values, DType::int4), DType::int64)), (Ints{7, -2, 1, 7, -8}));
  EXPECT_EQ(values_of(cast(cast(values, DType::int2), DType::float32)), (Ints{-1, -2, 1, -1, 0}));
  EXPECT_EQ(values_of(cast(cast(values, DType::uint2), DType::float32)), (Ints{3, 2, 1, 3, 0}));
}

TEST_F(Casts, FloatsRoundToEvenPackedIntegers) {
  Variable* values = &b.constant(Constant(test::floats({6}, {0.5, 0.6, 1.5, 2.5, -0.6, 6.9})));
  EXPECT_EQ(values_of(cast(cast(values, DType::int4), DType::int64)), (Ints{0, 1, 2, 2, -1, 7}));
}

TEST_F(Casts, CastLikeHandsItsAttributesToCast) {
  Variable* target = input({n}, DType::float8e5m2);
  const Operator& op =
      add_with_outputs(1, "CastLike", {scalar(1e6, DType::float32), target}, {{"saturate", 0}});
  const Tensor infinity = compute(op.def().decomposition(op, b).outputs[0]);
  EXPECT_EQ(infinity.dtype(), DType::float8e5m2);
  EXPECT_EQ(infinity.elements<uint8_t>()[0], 0x7c);
}

TEST_F(Casts, StringsDoNotBecomePackedNumbers) {
  EXPECT_THAT(refusal("Cast", {input({0}, DType::string)}, {{"to", static_cast<int64_t>(DType::int4)}}),
              HasSubstr("from string to int4 is not supported"));
}

}  // namespace
}  // namespace firecrest
