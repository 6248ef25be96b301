#include <cmath>

#include "core/ops/casts.h"
#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

Values quantized_to(DType dtype, const Values& x, Attributes attributes = {}) {
  attributes.set("output_dtype", static_cast<int64_t>(dtype));
  const Tensor y = result_of({"QuantizeLinear", {floats({std::ssize(x)}, x), floats({}, {1})}, attributes});
  const Tensor wide(DType::float64, y.shape());
  cast_tensor(y.view(), wide.view());
  return values_of(wide);
}

TEST(QuantizeLinear, RoundsHalvesToEvenBeforeAddingTheZeroPoint) {
  const Tensor y =
      result_of({"QuantizeLinear",
                 {floats({5}, {1, 3, 5, -1, -3}), floats({}, {2}), tensor_of(DType::int8, {1}, {1})}});
  EXPECT_TRUE(is_close(y, tensor_of(DType::int8, {5}, {1, 3, 3, 1, -1})));
}

TEST(QuantizeLinear, SaturatesToEachDtype) {
  const std::pair<DType, Values> ranges[] = {
      {DType::uint8, {0, 255}},        {DType::int8, {-128, 127}}, {DType::uint16, {0, 65535}},
      {DType::int16, {-32768, 32767}}, {DType::uint4, {0, 15}},    {DType::int4, {-8, 7}},
      {DType::uint2, {0, 3}},          {DType::int2, {-2, 1}},     {DType::float8e4m3fn, {-448, 448}},
      {DType::float4e2m1, {-6, 6}}};
  for (const auto& [dtype, range] : ranges)
    EXPECT_EQ(quantized_to(dtype, {-INFINITY, 1e20}), range) << dtype_name(dtype);
  EXPECT_EQ(quantized_to(DType::float8e5m2, {1e20}, {{"saturate", 0}}), Values{INFINITY});
}

TEST(QuantizeLinear, DividesInThePrecisionThatItIsGiven) {
  EXPECT_EQ(quantized_to(DType::int16, {2049}), Values{2049});
  EXPECT_EQ(quantized_to(DType::int16, {2049}, {{"precision", static_cast<int64_t>(DType::float16)}}),
            Values{2048});
}

TEST(DequantizeLinear, TakesAScaleForEachPositionOrBlockAlongItsAxis) {
  const Tensor x = tensor_of(DType::uint8, {2, 3}, {1, 2, 3, 4, 5, 6});
  const auto with = [&](std::vector<Operand> operands, Attributes attributes) {
    operands.insert(operands.begin(), x);
    return values_of(result_of({"DequantizeLinear", std::move(operands), std::move(attributes)}));
  };
  EXPECT_EQ(with({floats({3}, {1, 10, 100})}, {}), (Values{1, 20, 300, 4, 50, 600}));
  EXPECT_EQ(with({floats({2}, {1, 10}), tensor_of(DType::uint8, {2}, {2, 6})}, {{"axis", -2}}),
            (Values{-1, 0, 1, -20, -10, 0}));
  EXPECT_EQ(with({floats({2, 2}, {1, 10, 100, 1000})}, {{"block_size", 2}}),
            (Values{1, 2, 30, 400, 500, 6000}));
  EXPECT_EQ(with({floats({1, 3}, {1, 10, 100})}, {{"block_size", 2}, {"axis", 0}}),
            (Values{1, 20, 300, 4, 50, 600}));
}

using QuantizationShapes = SymbolicFixture;

TEST_F(QuantizationShapes, MismatchedParametersAreNamed) {
  Variable* x = input({n, 6});
  EXPECT_EQ(add("QuantizeLinear", {x, input({6})})->type().to_string(), "uint8 [n, 6]");
  EXPECT_THAT(refusal("QuantizeLinear", {x, input({5})}), HasSubstr("The scale must have shape [6]"));
  EXPECT_THAT(refusal("QuantizeLinear", {x, input({n, 3})}, {{"block_size", 4}}), HasSubstr("shape [n, 2]"));
  EXPECT_THAT(refusal("QuantizeLinear", {x, input({6}), input({}, DType::uint8)}),
              HasSubstr("The zero point"));
  EXPECT_THAT(refusal("QuantizeLinear", {x, input({}), input({}, DType::uint8)}, {{"output_dtype", 3}}),
              HasSubstr("output_dtype is int8"));
}

}  // namespace
}  // namespace firecrest::test
