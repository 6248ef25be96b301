#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/support/harness.h"

// Small operators of the default domain, against values worked out by hand.

namespace firecrest::test {
namespace {

using std::numbers::ln2, std::numbers::pi;
using testing::HasSubstr;

void expect_all(const std::vector<std::pair<OperatorCase, Tensor>>& cases) {
  for (size_t index = 0; index < cases.size(); ++index) {
    const auto& [test_case, expected] = cases[index];
    EXPECT_TRUE(is_close(result_of(test_case), expected)) << test_case.type << ", case " << index;
  }
}

Tensor list(const Values& values, DType dtype = DType::float32) {
  return tensor_of(dtype, {std::ssize(values)}, values);
}
Tensor number(double value, DType dtype = DType::int64) { return tensor_of(dtype, {}, {value}); }
Tensor matrix() { return floats({2, 3}, {1, 2, 3, 4, 5, 6}); }

TEST(LongTail, FunctionsHaveTheirKnownValues) {
  const Tensor bytes = list({12, 200}, DType::uint8);
  const Tensor tens = list({10, 10}, DType::uint8);
  expect_all({
      {{"Tan", {list({pi / 4})}}, list({1})},
      {{"Atan", {list({1, -INFINITY})}}, list({pi / 4, -pi / 2})},
      {{"Acos", {list({0.5, 2})}}, list({pi / 3, NAN})},
      {{"Asin", {list({0.5})}}, list({pi / 6})},
      {{"Cosh", {list({ln2})}}, list({1.25})},
      {{"Sinh", {list({ln2})}}, list({0.75})},
      {{"Acosh", {list({1.25})}}, list({ln2})},
      {{"Asinh", {list({0.75})}}, list({ln2})},
      {{"Atanh", {list({0.6})}}, list({ln2})},
      {{"Mish", {list({ln2, 500, -500})}}, list({0.8 * ln2, 500, 0})},
      {{"Selu", {list({-ln2, 2})}, {{"alpha", 4.0F}, {"gamma", 3.0F}}}, list({-6, 6})},
      {{"Celu", {list({-2 * ln2, 300})}, {{"alpha", 2.0F}}}, list({-1, 300})},
      {{"Softsign", {list({-3, 1})}}, list({-0.75, 0.5})},
      {{"ThresholdedRelu", {list({1, 1.5})}}, list({0, 1.5})},
      {{"Shrink", {list({-5, 2, 3}, DType::int8)}, {{"bias", 1.5F}, {"lambd", 2.5F}}},
       list({-3, 0, 1}, DType::int8)},
      {{"PRelu", {list({-2, 2}, DType::int32), number(3, DType::int32)}}, list({-6, 2}, DType::int32)},
      {{"IsInf", {list({INFINITY, -INFINITY, NAN})}, {{"detect_negative", 0}}},
       list({1, 0, 0}, DType::boolean)},
      {{"IsInf", {list({INFINITY, -INFINITY})}, {{"detect_positive", 0}}}, list({0, 1}, DType::boolean)},
      {{"BitwiseAnd", {bytes, tens}}, list({8, 8}, DType::uint8)},
      {{"BitwiseOr", {bytes, tens}}, list({14, 202}, DType::uint8)},
      {{"BitwiseXor", {bytes, tens}}, list({6, 194}, DType::uint8)},
      {{"BitwiseNot", {bytes}}, list({243, 55}, DType::uint8)},
      {{"BitShift", {bytes, list({64, 1}, DType::uint8)}, {{"direction", "LEFT"}}},
       list({0, 144}, DType::uint8)},
      {{"BitShift", {bytes, list({2, 8}, DType::uint8)}, {{"direction", "RIGHT"}}},
       list({3, 0}, DType::uint8)},
      {{"BitCast", {list({1})}, {{"to", 6}}}, list({0x3f800000}, DType::int32)},
      {{"Affine", {list({2})}, {{"alpha", 3.0F}, {"beta", 1.0F}}}, list({7})},
      {{"Scale", {list({2})}, {{"scale", 3.0F}}}, list({6})},
      {{"ScaledTanh", {list({ln2 / 2})}, {{"alpha", 5.0F}, {"beta", 2.0F}}}, list({3})},
      {{"ParametricSoftplus", {list({ln2})}, {{"alpha", 3.0F}, {"beta", 2.0F}}}, list({3 * std::log(5.0)})},
      {{"ImageScaler", {floats({1, 2, 1, 1}, {1, 2})}, {{"scale", 2.0F}, {"bias", Floats{10, 20}}}},
       floats({1, 2, 1, 1}, {12, 24})},
  });
}

TEST(LongTail, ElementsGoWhereTheyBelong) {
  const Tensor deep = floats({1, 8, 1, 1}, {0, 1, 2, 3, 4, 5, 6, 7});
  const Tensor wide = floats({1, 2, 2, 2}, {0, 2, 4, 6, 1, 3, 5, 7});
  const Tensor image = floats({1, 1, 2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor update = floats({2, 2}, {7, 8, 9, 10});
  const Attributes pairs = {{"kernel_shape", Ints{2}}, {"strides", Ints{2}}};
  expect_all({
      {{"Trilu", {matrix(), number(1)}}, floats({2, 3}, {0, 2, 3, 0, 0, 6})},
      {{"Trilu", {matrix()}, {{"upper", 0}}}, floats({2, 3}, {1, 0, 0, 4, 5, 0})},
      {{"EyeLike", {matrix()}, {{"k", 1}, {"dtype", 7}}}, int64s({2, 3}, {0, 1, 0, 0, 0, 1})},
      {{"OneHot", {list({1.9, -3, 3}), number(3.5, DType::float32), list({5, 7})}},
       floats({3, 3}, {5, 7, 5, 7, 5, 5, 5, 5, 5})},
      {{"OneHot", {int64s({1, 1, 0}), number(2), int64s({0, 1})}, {{"axis", 0}}},
       int64s({2, 3}, {0, 0, 1, 1, 1, 0})},
      {{"DepthToSpace", {deep}, {{"blocksize", 2}}}, wide},
      {{"DepthToSpace", {deep}, {{"blocksize", 2}, {"mode", "CRD"}}}, floats({1, 2, 2, 2}, values_of(deep))},
      {{"SpaceToDepth", {wide}, {{"blocksize", 2}}}, deep},
      {{"CenterCropPad", {matrix(), int64s({3, 2})}}, floats({3, 2}, {1, 2, 4, 5, 0, 0})},
      {{"CenterCropPad", {matrix(), int64s({1})}, {{"axes", Ints{-1}}}}, floats({2, 1}, {2, 5})},
      {{"Crop", {image}, {{"border", Ints{0, 1, 1, 0}}}}, floats({1, 1, 1, 2}, {4, 5})},
      {{"Crop", {image}, {{"border", Ints{1, 0, 0, 0}}, {"scale", Ints{2, 1}}}},
       floats({1, 1, 2, 1}, {2, 5})},
      {{"ReverseSequence", {matrix(), int64s({2, 0, 1})}}, floats({2, 3}, {4, 2, 3, 1, 5, 6})},
      {{"ReverseSequence", {matrix(), int64s({3, 2})}, {{"batch_axis", 0}, {"time_axis", 1}}},
       floats({2, 3}, {3, 2, 1, 5, 4, 6})},
      {{"TensorScatter", {matrix(), update, int64s({1, 0})}, {{"axis", 1}}},
       floats({2, 3}, {1, 7, 8, 9, 10, 6})},
      {{"TensorScatter", {matrix(), update, int64s({2, 4})}, {{"axis", 1}, {"mode", "circular"}}},
       floats({2, 3}, {8, 2, 7, 4, 9, 10})},
      {{"MaxUnpool", {floats({1, 1, 2}, {5, 6}), int64s({1, 1, 2}, {1, 2})}, pairs},
       floats({1, 1, 4}, {0, 5, 6, 0})},
      {{"MaxUnpool", {floats({1, 2, 1}, {5, 6}), int64s({1, 2, 1}, {1, 3}), int64s({1, 2, 3})}, pairs},
       floats({1, 2, 3}, {0, 5, 0, 6, 0, 0})},
      {{"Col2Im", {floats({1, 2, 3}, {1, 2, 3, 4, 5, 6}), int64s({3}), int64s({2})}, {{"pads", Ints{1, 0}}}},
       floats({1, 1, 3}, {6, 8, 6})},
  });
}

TEST(LongTail, SumsAndNormsFollowTheirFormulas) {
  const Tensor channels = floats({1, 2, 2}, {1, 3, 5, 7});
  const Tensor row = floats({1, 1, 3}, {3, -4, 12});
  const double root_of_5 = std::sqrt(5.0);
  expect_all({
      {{"CumSum", {matrix(), number(0)}}, floats({2, 3}, {1, 2, 3, 5, 7, 9})},
      {{"CumSum", {int64s({1, -2, 3}), number(-1)}, {{"exclusive", 1}, {"reverse", 1}}}, int64s({1, 3, 0})},
      {{"CumProd", {matrix(), number(1)}, {{"exclusive", 1}}}, floats({2, 3}, {1, 1, 2, 1, 4, 20})},
      {{"InstanceNormalization", {channels, list({2, 4}), list({0, 10})}, {{"epsilon", 3.0F}}},
       floats({1, 2, 2}, {-1, 1, 8, 12})},
      {{"GroupNormalization",
        {channels, list({3, 6}), list({0, 10})},
        {{"num_groups", 1}, {"epsilon", 4.0F}}},
       floats({1, 2, 2}, {-3, -1, 12, 16})},
      {{"MeanVarianceNormalization", {channels}, {{"axes", Ints{1, 2}}}},
       floats({1, 2, 2}, {-3 / root_of_5, -1 / root_of_5, 1 / root_of_5, 3 / root_of_5})},
      {{"LpNormalization", {floats({2, 2}, {3, -4, 0, 0})}}, floats({2, 2}, {0.6, -0.8, 0, 0})},
      {{"LpNormalization", {floats({2, 1}, {1, -3})}, {{"p", 1}, {"axis", 0}}},
       floats({2, 1}, {0.25, -0.75})},
      {{"LRN", {floats({1, 3}, {1, 2, 3})}, {{"size", 2}, {"alpha", 2.0F}, {"beta", 1.0F}}},
       floats({1, 3}, {1.0 / 6, 2.0 / 14, 0.3})},
      {{"Hardmax", {floats({2, 2}, {1, 1, 0, 3})}}, floats({2, 2}, {1, 0, 0, 1})},
      {{"GlobalLpPool", {row}}, floats({1, 1, 1}, {13})},
      {{"LpPool", {row}, {{"kernel_shape", Ints{2}}, {"p", 1}, {"pads", Ints{1, 0}}}},
       floats({1, 1, 3}, {3, 7, 16})},
      {{"LpPool", {row}, {{"kernel_shape", Ints{2}}, {"strides", Ints{2}}, {"ceil_mode", 1}}},
       floats({1, 1, 2}, {5, 12})},
      {{"Det", {floats({2, 2, 2}, {0, 2, 3, 4, 1, 2, 2, 4})}}, list({-6, 0})},
      {{"Det", {floats({0, 0}, {})}}, floats({}, {1})},
      {{"NegativeLogLikelihoodLoss", {matrix(), int64s({2, 0}), list({1, 0, 3})}}, floats({}, {-13.0 / 4})},
      {{"NegativeLogLikelihoodLoss",
        {matrix(), int64s({9, 1})},
        {{"ignore_index", 9}, {"reduction", "none"}}},
       list({0, -5})},
      {{"SoftmaxCrossEntropyLoss", {floats({2, 2}, {3, 3, 1, 1}), int64s({0, 1})}, {{"reduction", "sum"}}},
       floats({}, {2 * ln2})},
  });
}

OperatorCase einsum(const char* equation, std::vector<Operand> operands) {
  return {"Einsum", std::move(operands), {{"equation", equation}}};
}

TEST(LongTail, EinsumReadsEveryKindOfEquation) {
  expect_all({
      {einsum("ij, j -> i", {matrix(), list({1, 0, 2})}), list({7, 16})},
      {einsum("aB", {matrix()}), floats({3, 2}, {1, 4, 2, 5, 3, 6})},
      {einsum("ii", {int64s({2, 2}, {1, 2, 3, -4})}), number(-3)},
      {einsum("i...,...", {matrix(), list({1, 0, 2})}), floats({3, 2}, {1, 4, 0, 0, 6, 12})},
      {einsum("ij,j,->i", {matrix(), list({2}), floats({}, {10})}), list({120, 300})},
      {einsum("ij->i", {floats({2, 0}, {})}), list({0, 0})},
  });
}

TEST(LongTail, BadOperandsAreRejectedWithTheirCause) {
  const std::pair<OperatorCase, std::string> cases[] = {
      {einsum("ij,jk", {matrix()}), "a term for each of 1 inputs"},
      {einsum("ijk", {matrix()}), "names 3 axes of input 0, which has 2"},
      {einsum("i.j", {matrix()}), "only letters"},
      {einsum("ij->ii", {matrix()}), "only once"},
      {einsum("ii", {matrix()}), "diagonal are 2 and 3"},
      {einsum("ij,ji", {matrix(), matrix()}), "sizes of one label"},
      {{"CumSum", {matrix(), number(2)}}, "Axis 2 is out of range"},
      {{"OneHot", {int64s({0}), number(-1), list({0, 1})}}, "depth must not be negative"},
      {{"SpaceToDepth", {floats({1, 1, 1, 2}, {1, 2})}, {{"blocksize", 2}}},
       "height must be a multiple of 2"},
      {{"GroupNormalization", {matrix(), list({1, 1, 1}), list({0, 0, 0})}, {{"num_groups", 2}}},
       "divide the 3 channels"},
      {{"LpNormalization", {matrix()}, {{"p", 3}}}, "p must be 1 or 2"},
      {{"BitCast", {matrix()}, {{"to", 7}}}, "equally wide"},
      {{"Det", {matrix()}}, "last two sizes"},
      {{"ReverseSequence", {matrix(), int64s({1, 3, 1})}}, "from 0 to 2; got 3"},
      {{"TensorScatter", {matrix(), matrix(), int64s({0, 1})}, {{"axis", 1}}}, "at index 1 does not fit"},
      {{"Col2Im", {floats({1, 2, 1}, {1, 2}), int64s({3}), int64s({2})}}, "numbers of blocks"},
      {{"NegativeLogLikelihoodLoss", {matrix(), int64s({0, 3})}}, "Index 3 is out of range"},
      {{"Multinomial", {floats({1, 2}, {0, NAN})}}, "no probabilities"},
      {{"Dropout", {matrix(), constant(floats({}, {1})), constant(number(1, DType::boolean))}},
       "ratio must be"},
  };
  for (const auto& bad : cases) EXPECT_THAT(error_of([&] { result_of(bad.first); }), HasSubstr(bad.second));
}

TEST(LongTail, MultinomialDrawsEachClassWithItsProbability) {
  const Values classes = values_of(result_of({"Multinomial",
                                              {floats({1, 3}, {900, -INFINITY, 900 + std::log(3.0)})},
                                              {{"sample_size", 8000}, {"seed", 1.0F}}}));
  EXPECT_NEAR(std::ranges::count(classes, 0), 2000, 150);
  EXPECT_EQ(std::ranges::count(classes, 0) + std::ranges::count(classes, 2), 8000);
}

TEST(LongTail, DropoutDropsItsRatioOnlyInTraining) {
  const Tensor threes = list(Values(8000, 3));
  const auto dropout = [&](bool trains) {
    return run_reference(
        {"Dropout", {threes, floats({}, {0.25}), number(trains, DType::boolean)}, {{"seed", 7}}, 2});
  };
  EXPECT_TRUE(is_close(dropout(false)[0], threes, exact));
  const std::vector<Tensor> trained = dropout(true);
  Values kept = values_of(trained[1]);
  EXPECT_NEAR(std::ranges::count(kept, 0), 2000, 150);
  for (double& value : kept) value *= 4;
  EXPECT_TRUE(is_close(trained[0], list(kept)));
}

}  // namespace
}  // namespace firecrest::test
