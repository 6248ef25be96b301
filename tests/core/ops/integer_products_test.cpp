#include <gmock/gmock.h>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

Tensor u8(Ints shape, const Values& values) { return tensor_of(DType::uint8, std::move(shape), values); }
Tensor s8(Ints shape, const Values& values) { return tensor_of(DType::int8, std::move(shape), values); }
Tensor s32(Ints shape, const Values& values) { return tensor_of(DType::int32, std::move(shape), values); }
Tensor u8(double value) { return u8({}, {value}); }
Tensor scale(double value) { return floats({}, {value}); }

void expect_results(const std::vector<std::pair<OperatorCase, Tensor>>& cases) {
  for (const auto& [test_case, expected] : cases)
    EXPECT_TRUE(is_close(result_of(test_case), expected, exact)) << test_case.type;
}

TEST(DynamicQuantizeLinear, FitsTheDataAndZero) {
  const auto results = [](const Values& x) {
    const std::vector<Tensor> y =
        run_reference({"DynamicQuantizeLinear", {floats({std::ssize(x)}, x)}, {}, 3});
    return std::vector{values_of(y[0]), values_of(y[1]), values_of(y[2])};
  };
  EXPECT_EQ(results({-110, 400, 3, 5}), (std::vector<Values>{{0, 255, 57, 57}, {2}, {55}}));
  EXPECT_EQ(results({51, 127.5}), (std::vector<Values>{{102, 255}, {0.5}, {0}}));
  EXPECT_EQ(results({0, 0}), (std::vector<Values>{{0, 0}, {1}, {0}}));
}

TEST(IntegerProducts, GiveHandWorkedResults) {
  // Less a zero point of 10, this is [[1, 2], [3, -4]].
  const Tensor a = u8({2, 2}, {11, 12, 13, 6});
  const Tensor b = s8({2, 2}, {5, -6, 7, 8});
  const Tensor none = s8({2}, {0, 0});
  const Tensor by_column = floats({2}, {1, 2});
  const Tensor image = u8({1, 1, 3}, {11, 12, 13});
  const Tensor filters = s8({2, 1, 2}, {5, -6, 7, 8});
  const auto conv = [&](const Tensor& x) {
    return std::vector<Operand>{x,    scale(0.5), u8(10),  filters,         by_column,
                                none, scale(2),   u8(100), s32({2}, {3, 1})};
  };
  expect_results({
      {{"MatMulInteger", {a, b, u8(10)}}, s32({2, 2}, {19, 10, -13, -50})},
      {{"MatMulInteger", {a, b, u8({2}, {10, 6}), s8({2}, {5, 8})}}, s32({2, 2}, {4, -14, 0, -98})},
      {{"ConvInteger", {image, filters, u8(10), s8({2}, {0, 7})}, {{"pads", Ints{1, 0}}}},
       s32({1, 2, 3}, {-6, -7, -8, 1, 2, 3})},
      {{"QLinearMatMul", {a, scale(0.5), u8(10), b, by_column, none, scale(1), u8(20)}},
       u8({2, 2}, {30, 30, 14, 0})},
      {{"QLinearMatMul", {a, by_column, u8({2}, {10, 10}), b, scale(1), s8({}, {0}), scale(1), u8(100)}},
       u8({2, 2}, {119, 110, 74, 0})},
      {{"QLinearConv", conv(image)}, u8({1, 2, 2}, {99, 99, 112, 120})},
      {{"com.microsoft.QLinearConv", conv(u8({1, 3, 1}, {11, 12, 13})), {{"channels_last", 1}}},
       u8({1, 2, 2}, {99, 112, 99, 120})},
      {{"com.microsoft.QGemm",
        {a, scale(1), u8(10), b, by_column, none, s32({2, 1}, {1, 2})},
        {{"transB", 1}, {"alpha", 0.5F}}},
       floats({2, 2}, {-3, 24, 20.5, -9})},
      {{"com.microsoft.MatMulIntegerToFloat",
        {a, b, scale(0.5), by_column, u8(10), {}, floats({2}, {0.25, 1})}},
       floats({2, 2}, {9.75, 11, -6.25, -49})},
      {{"com.microsoft.MatMulIntegerToFloat", {a, b, by_column, scale(0.5), u8(10)}},
       floats({2, 2}, {9.5, 10, -6.5, -50})},
      {{"com.microsoft.MatMulIntegerToFloat", {u8({1, 2}, {11, 12}), b, by_column, scale(0.5), u8(10)}},
       floats({1, 2}, {9.5, 10})},
      {{"com.microsoft.DynamicQuantizeMatMul", {floats({1, 2}, {510, 3}), b, by_column}},
       floats({1, 2}, {2578, -6056})},
  });
}

TEST(IntegerProducts, TakeParametersByRowOrColumnBesideAVector) {
  const Tensor vector = u8({2}, {1, 2});
  const Tensor matrix = u8({2, 2}, {5, 6, 7, 8});
  const Tensor batch = u8({2, 2, 1}, {5, 6, 7, 8});
  const auto scaled = [](const Tensor& a, const Tensor& a_scale, const Tensor& b, const Tensor& b_scale) {
    return OperatorCase{"QLinearMatMul", {a, a_scale, u8(0), b, b_scale, u8(0), scale(1), u8(0)}};
  };
  expect_results({
      {{"MatMulInteger", {matrix, vector, u8({2, 1}, {5, 6})}}, s32({2}, {2, 5})},
      {{"MatMulInteger", {vector, batch, {}, u8({2, 1, 1}, {5, 6})}}, s32({2, 1}, {2, 5})},
      {scaled(matrix, floats({2}, {1, 2}), vector, scale(1)), u8({2}, {17, 46})},
      {scaled(matrix, floats({2, 1}, {1, 2}), vector, scale(1)), u8({2}, {17, 46})},
      {scaled(vector, scale(1), matrix, floats({1, 2}, {1, 2})), u8({2}, {19, 44})},
      {scaled(vector, scale(1), batch, floats({2, 1, 1}, {1, 2})), u8({2, 1}, {17, 46})},
  });
}

TEST(QLinearWrappers, GiveHandWorkedResults) {
  // By a scale of 0.5 and a zero point of 10, this is [-2, 0, 1, 5].
  const Tensor x = u8({1, 2, 2}, {6, 10, 12, 20});
  const Tensor half = scale(0.5);
  const Tensor ten = u8(10);
  const std::vector<Operand> unary = {x, half, ten, scale(0.125), u8(100)};
  const std::vector<Operand> binary = {x, half, ten, u8({2}, {1, 3}), scale(1), {}, half, ten};
  expect_results({
      {{"com.microsoft.QLinearAdd", binary}, u8({1, 2, 2}, {8, 16, 14, 26})},
      {{"com.microsoft.QLinearMul", binary}, u8({1, 2, 2}, {6, 10, 12, 40})},
      {{"com.microsoft.QLinearSigmoid", unary}, u8({1, 2, 2}, {101, 104, 106, 108})},
      {{"com.microsoft.QLinearLeakyRelu", unary, {{"alpha", 0.25F}}}, u8({1, 2, 2}, {96, 100, 108, 140})},
      {{"com.microsoft.QLinearSoftmax", unary, {{"opset", 13}, {"axis", 1}}},
       u8({1, 2, 2}, {100, 100, 108, 108})},
      {{"com.microsoft.QLinearSoftmax", unary, {{"opset", 11}, {"axis", 1}}},
       u8({1, 2, 2}, {100, 100, 100, 108})},
      {{"com.microsoft.QLinearReduceMean", unary, {{"axes", Ints{1}}, {"keepdims", 0}}},
       u8({1, 2}, {96, 120})},
      {{"com.microsoft.QLinearGlobalAveragePool", unary}, u8({1, 2, 1}, {92, 124})},
      {{"com.microsoft.QLinearAveragePool", unary, {{"kernel_shape", Ints{2}}, {"channels_last", 1}}},
       u8({1, 1, 2}, {96, 120})},
      {{"com.microsoft.QLinearConcat",
        {scale(1), ten, x, half, ten, u8({1, 1, 2}, {1, 2}), scale(3), u8(0)},
        {{"axis", 1}}},
       u8({1, 3, 2}, {8, 10, 11, 15, 13, 16})},
      {{"com.microsoft.QLinearWhere",
        {tensor_of(DType::boolean, {2}, {1, 0}), x, half, ten, u8(7), scale(1), u8(0), scale(1), ten}},
       u8({1, 2, 2}, {8, 17, 11, 17})},
      {{"com.microsoft.DequantizeLinear", {x, half, ten}}, floats({1, 2, 2}, {-2, 0, 1, 5})},
      {{"com.microsoft.QuantizeLinear", {floats({1, 2, 2}, {-2, 0, 1, 5}), half, ten}}, x},
  });
}

TEST(DynamicQuantizeLstm, IsAnLstmOnTheRoundedInputAndTheDequantizedWeights) {
  const Tensor w = s8({1, 2, 4}, {1, 2, 3, 4, -5, 6, -7, 8});
  const Tensor r = u8({1, 1, 4}, {10, 12, 6, 11});
  const Attributes size = {{"hidden_size", 1}};
  const Tensor expected = result_of({"LSTM",
                                     {floats({2, 1, 2}, {255.0 / 64, 0, 1, 2}),
                                      floats({1, 4, 2}, {0.125, -0.625, 0.25, 0.75, 0.375, -0.875, 0.5, 1}),
                                      floats({1, 4, 1}, {0, 1, -1, 2})},
                                     size});
  expect_results({{{"com.microsoft.DynamicQuantizeLSTM",
                    {floats({2, 1, 2}, {255.0 / 64, 0.005, 1.005, 2}),
                     w,
                     r,
                     {},
                     {},
                     {},
                     {},
                     {},
                     floats({1}, {0.125}),
                     s8({1}, {0}),
                     floats({1, 4}, {1, 0.5, 0.25, 2}),
                     u8({1, 4}, {10, 10, 10, 10})},
                    size},
                   expected}});
}

TEST(QAttention, IsAttentionOnTheDequantizedOperands) {
  Random random;
  const Tensor x = random.tensor({2, 3, 5}, DType::uint8, 0, 255);
  const Tensor w = random.tensor({5, 12}, DType::int8, -128, 127);
  const Tensor scales = random.tensor({12}, DType::float32, 0.002, 0.004);
  const Tensor bias = random.tensor({12});
  const Tensor lengths = s32({2}, {4, 2});
  const Tensor past = random.tensor({2, 2, 2, 1, 2});
  const Attributes heads = {{"num_heads", 2}};
  const std::vector<Tensor> actual = run_reference(
      {"com.microsoft.QAttention", {x, w, bias, scale(0.01), scales, lengths, u8(120), {}, past}, heads, 2});
  const std::vector<Tensor> expected =
      run_reference({"com.microsoft.Attention",
                     {result_of({"DequantizeLinear", {x, scale(0.01), u8(120)}}),
                      result_of({"DequantizeLinear", {w, scales}}), bias, lengths, past},
                     heads,
                     2});
  EXPECT_TRUE(is_close(actual[0], expected[0]));
  EXPECT_TRUE(is_close(actual[1], expected[1]));
}

TEST(IntegerProducts, RefuseParametersOfTheWrongShapeByName) {
  const Tensor a = u8({2, 2}, {1, 2, 3, 4});
  const Tensor image = u8({1, 1, 2}, {1, 2});
  const Tensor three = u8({3}, {1, 2, 3});
  const std::pair<OperatorCase, const char*> cases[] = {
      {{"MatMulInteger", {a, a, three}}, "a_zero_point must have shape [2]"},
      {{"MatMulInteger", {a, a, {}, a}}, "b_zero_point must have shape [1, 2]"},
      {{"ConvInteger", {image, image, three}}, "x_zero_point must have shape [1]"},
      {{"com.microsoft.QLinearConcat", {scale(1), u8(0), a, scale(1)}, {{"axis", 0}}},
       "each with its scale"}};
  for (const auto& [test_case, message] : cases)
    EXPECT_THAT(error_of([&] { graph_of(test_case, true); }), HasSubstr(message));
}

}  // namespace
}  // namespace firecrest::test
