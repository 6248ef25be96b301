#include "core/gradients/rules.h"

#include <cfloat>
#include <cmath>

#include "tests/core/gradients/differences.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;
using Rows = std::vector<Values>;

Tensor bools(Ints shape, const Values& values) { return tensor_of(DType::boolean, std::move(shape), values); }
Tensor int32s(Ints shape, const Values& values) { return tensor_of(DType::int32, std::move(shape), values); }
Tensor row(const Values& values) { return doubles({std::ssize(values)}, values); }
Operand fixed(const Values& values) { return constant(floats({std::ssize(values)}, values)); }

TEST(GradientRules, EveryFloatElementwiseOperatorMatchesDifferences) {
  std::vector<OperatorCase> cases;
  for (const OpDef& def : all_operators()) {
    if (!def.emit || def.type == "Where" || !def.inputs[0].dtypes.contains(DType::float64)) continue;
    if (def.outputs[0].dtypes.only() == DType::boolean) continue;
    const bool is_positive =
        def.type == "Sqrt" || def.type == "Log" || def.type == "Pow" || def.type == "Acosh";
    const bool is_bounded =
        def.type == "Asin" || def.type == "Acos" || def.type == "Atanh" || def.type == "Tan";
    const double reach = is_bounded ? 0.9 : 4;
    OperatorCase& added =
        cases.emplace_back(OperatorCase{def.type, {reals({3, 4}, is_positive ? 1.1 : -reach, reach)}});
    for (size_t port = 1; port < def.inputs.size(); ++port) added.operands.emplace_back(reals({4}, -2, 2));
    if (def.inputs[0].repeats()) added.operands.emplace_back(reals({3, 1}));
  }
  EXPECT_GE(cases.size(), 48U);
  expect_gradients(cases);
}

TEST(GradientRules, ElementwiseFormsAndBroadcasts) {
  expect_gradients({
      {"Add", {reals({2, 1, 3}), reals({4, 1})}},
      {"Sub", {reals({}), reals({2, 3})}},
      {"Mul", {reals({1, 1}), reals({1, 3})}},
      {"Mul", {reals({0, 3}), reals({1, 3})}},
      {"Div", {reals({3, 1}), positives({2, 1, 2})}},
      {"Mod", {reals({6}, -4, 4), positives({1})}, {{"fmod", 1}}},
      {"Pow", {reals({4}), constant(doubles({}, {3}))}},
      {"Pow", {positives({4}), int64s({2, -1, 0, 3})}},
      {"Max", {reals({4}), reals({2, 1}), reals({2, 4})}},
      {"Min", {reals({4})}},
      {"Mean", {reals({4}), reals({2, 1}), reals({})}},
      {"Where", {bools({2, 1}, {1, 0}), reals({3}), reals({})}},
      {"Clip", {reals({8}), doubles({}, {-0.4}), doubles({}, {0.3})}},
      {"Clip", {reals({8}), {}, doubles({}, {0.1})}},
      {"Clip", {reals({8}), doubles({}, {0.1})}},
      {"Gelu", {reals({8}, -3, 3)}, {{"approximate", "tanh"}}},
      {"Swish", {reals({8}, -3, 3)}, {{"alpha", 1.7F}}},
      {"Elu", {reals({8})}, {{"alpha", 0.3F}}},
      {"Celu", {reals({8})}, {{"alpha", 2.5F}}},
      {"Shrink", {reals({8})}, {{"bias", 0.2F}}},
      {"Cast", {reals({3})}, {{"to", static_cast<int64_t>(DType::float32)}}},
      {"CastLike", {singles({3}), singles({2})}},
      {"Dropout", {reals({3})}, {}, 2},
      {"com.microsoft.BiasGelu", {singles({2, 3}), singles({3})}},
  });
}

TEST(GradientRules, KinksAndTies) {
  const Tensor ones = row({1, 1, 1});
  const Tensor around_zero = row({-1, 0, 1});
  EXPECT_EQ(gradients_at({"Relu", {around_zero}}, ones), (Rows{{0, 0, 1}}));
  EXPECT_EQ(gradients_at({"Abs", {around_zero}}, ones), (Rows{{-1, 0, 1}}));
  EXPECT_EQ(gradients_at({"LeakyRelu", {around_zero}, {{"alpha", 0.5F}}}, ones), (Rows{{0.5, 0.5, 1}}));
  EXPECT_EQ(gradients_at({"Max", {around_zero, row({0})}}, ones), (Rows{{0, 0.5, 1}, {1.5}}));
  EXPECT_EQ(gradients_at({"Clip", {around_zero, row({-1}), row({1})}}, ones), (Rows{{0, 1, 0}, {1}, {1}}));
  EXPECT_EQ(gradients_at({"ReduceMax", {row({2, 1, 2})}}, row({1})), (Rows{{0.5, 0, 0.5}}));
  EXPECT_EQ(gradients_at({"MaxPool", {doubles({1, 1, 3}, {1, 2, 2})}, {{"kernel_shape", Ints{3}}}},
                         doubles({1, 1, 1}, {1})),
            (Rows{{0, 1, 0}}));
}

TEST(GradientRules, PolesMakeNoNeedlessNaN) {
  const Tensor zeros = row({0, 0, 0});
  EXPECT_EQ(gradients_at({"Pow", {zeros, row({0, 1, 2})}}, row({1, 1, 1})), (Rows{{0, 1, 0}, {0, 0, 0}}));
  EXPECT_EQ(gradients_at({"Pow", {zeros, constant(row({0.5}))}}, row({0, 1, 0})), (Rows{{0, INFINITY, 0}}));
  EXPECT_EQ(gradients_at({"Sqrt", {zeros}}, row({0, 1, -1})), (Rows{{0, INFINITY, -INFINITY}}));
  EXPECT_EQ(gradients_at({"Log", {zeros}}, row({0, 1, 0})), (Rows{{0, INFINITY, 0}}));
  EXPECT_EQ(gradients_at({"Elu", {row({1000})}}, row({1})), (Rows{{1}}));
  EXPECT_EQ(gradients_at({"ReduceL2", {zeros}}, row({1})), (Rows{{0, 0, 0}}));
  EXPECT_EQ(gradients_at({"LpNormalization", {zeros}}, row({1, 1, 1})), (Rows{{0, 0, 0}}));
  EXPECT_EQ(gradients_at({"GlobalLpPool", {doubles({1, 1, 2}, {0, 0})}}, doubles({1, 1, 1}, {1})),
            (Rows{{0, 0}}));
  EXPECT_EQ(gradients_at({"Softmax", {row({0, -INFINITY, 0})}}, row({1, 5, 0})), (Rows{{0.25, 0, -0.25}}));
  EXPECT_EQ(gradients_at({"ReduceLogSumExp", {row({-INFINITY, -INFINITY})}}, row({0})), (Rows{{0, 0}}));
  // The first window covers only padding.
  EXPECT_EQ(gradients_at(
                {"MaxPool", {doubles({1, 1, 2}, {1, 2})}, {{"kernel_shape", Ints{1}}, {"pads", Ints{1, 0}}}},
                doubles({1, 1, 3}, {7, 1, 2})),
            (Rows{{1, 2}}));
}

TEST(GradientRules, Products) {
  expect_gradients({
      {"MatMul", {reals({2, 3}), reals({3, 4})}},
      {"MatMul", {reals({2, 2, 3}), reals({3, 2})}},
      {"MatMul", {reals({2, 3}), reals({2, 3, 2})}},
      {"MatMul", {reals({2, 1, 2, 3}), reals({3, 3, 2})}},
      {"MatMul", {reals({3}), reals({3})}},
      {"MatMul", {reals({3}), reals({3, 2})}},
      {"MatMul", {reals({3}), reals({2, 3, 2})}},
      {"MatMul", {reals({2, 2, 3}), reals({3})}},
      {"MatMul", {reals({0, 3}), reals({3, 2})}},
      {"Gemm", {reals({2, 3}), reals({3, 4}), reals({4})}, {{"alpha", 0.5F}, {"beta", 2.0F}}},
      {"Gemm", {reals({3, 2}), reals({3, 4}), reals({2, 1})}, {{"transA", 1}}},
      {"Gemm", {reals({2, 3}), reals({4, 3}), reals({})}, {{"transB", 1}, {"beta", 0.0F}}},
      {"Gemm", {reals({3, 2}), reals({4, 3})}, {{"transA", 1}, {"transB", 1}, {"alpha", -2.0F}}},
      {"Einsum", {reals({2, 2, 3}), reals({2, 3, 2})}, {{"equation", "bij,bjk->bki"}}},
      {"Einsum", {reals({3, 3}), reals({2})}, {{"equation", "ii,j->j"}}},
      {"Linear",
       {singles({2, 3}), singles({4, 3}), singles({4}), singles({2, 4})},
       {{"transposed", 1}, {"min", 0.0F}}},
  });
}

TEST(GradientRules, Convolutions) {
  const Ints twos = {2, 2};
  expect_gradients({
      {"Conv", {reals({2, 2, 4, 3}), reals({3, 2, 2, 2}), reals({3})}},
      {"Conv", {reals({1, 1, 6, 5}), reals({2, 1, 3, 2})}, {{"strides", twos}, {"pads", Ints{1, 0, 0, 2}}}},
      {"Conv",
       {reals({2, 4, 7}), reals({6, 2, 2})},
       {{"group", 2}, {"dilations", Ints{2}}, {"strides", Ints{3}}}},
      {"Conv", {reals({2, 3, 3, 3}), reals({3, 1, 3, 3})}, {{"group", 3}, {"pads", Ints{1, 1, 1, 1}}}},
      {"Conv", {reals({1, 1, 6, 5}), reals({1, 1, 3, 2})}, {{"strides", twos}, {"auto_pad", "SAME_UPPER"}}},
      {"Conv", {reals({1, 1, 6, 5}), reals({1, 1, 3, 2})}, {{"strides", twos}, {"auto_pad", "SAME_LOWER"}}},
      {"Conv", {reals({1, 2, 6}), reals({1, 2, 1})}, {{"strides", Ints{4}}, {"auto_pad", "SAME_UPPER"}}},
      {"Conv", {reals({1, 1, 5}), constant(reals({2, 1, 4}))}, {{"auto_pad", "SAME_LOWER"}}},
      {"Conv", {reals({1, 1, 6}), reals({1, 1, 3})}, {{"strides", Ints{2}}, {"auto_pad", "VALID"}}},
      {"Conv", {reals({1, 1, 2}), reals({1, 1, 1})}, {{"strides", Ints{5}}, {"pads", Ints{3, 4}}}},
      {"Conv", {reals({1, 1, 3, 2, 4}), reals({2, 1, 2, 1, 2}), reals({2})}, {{"strides", Ints{1, 1, 2}}}},
      {"Conv", {reals({0, 2, 4}), reals({1, 2, 2}), reals({1})}},
      {"ConvTranspose", {reals({2, 2, 2, 3}), reals({2, 3, 2, 2}), reals({3})}},
      {"ConvTranspose",
       {reals({2, 4, 3}), reals({4, 3, 2})},
       {{"group", 2}, {"strides", Ints{2}}, {"dilations", Ints{3}}}},
      {"ConvTranspose",
       {reals({1, 1, 3, 2}), reals({1, 2, 3, 3})},
       {{"strides", twos}, {"pads", Ints{1, 0, 2, 0}}, {"output_padding", Ints{1, 1}}}},
      {"ConvTranspose",
       {reals({1, 1, 3}), reals({1, 1, 3})},
       {{"strides", Ints{2}}, {"auto_pad", "SAME_UPPER"}}},
      {"ConvTranspose",
       {reals({1, 1, 3}), reals({1, 1, 3})},
       {{"strides", Ints{2}}, {"auto_pad", "SAME_LOWER"}}},
      {"ConvTranspose",
       {reals({1, 1, 3, 2}), reals({1, 1, 3, 2})},
       {{"strides", twos}, {"output_shape", Ints{4, 7}}}},
      {"ConvNhwc", {singles({1, 3, 3, 2}), singles({2, 2, 2, 2}), singles({2})}},
  });
}

TEST(GradientRules, Pools) {
  std::vector<OperatorCase> cases = {
      {"MaxPool", {reals({2, 2, 4, 3})}, {{"kernel_shape", Ints{2, 2}}, {"storage_order", 1}}, 2},
      {"LpPool", {reals({1, 2, 5})}, {{"kernel_shape", Ints{2}}, {"p", 3}}},
      {"GlobalAveragePool", {reals({2, 2, 2, 3})}},
      {"GlobalMaxPool", {reals({2, 2, 2, 3})}},
      {"GlobalLpPool", {reals({2, 2, 3})}, {{"p", 1}}},
      {"MaxUnpool",
       {reals({1, 1, 2}), int64s({1, 1, 2}, {1, 2})},
       {{"kernel_shape", Ints{2}}, {"strides", Ints{2}}}},
  };
  const Attributes windows[] = {
      {{"kernel_shape", Ints{3, 2}}, {"strides", Ints{2, 1}}, {"pads", Ints{1, 0, 1, 1}}},
      {{"kernel_shape", Ints{3, 2}}, {"strides", Ints{2, 3}}, {"pads", Ints{1, 1, 1, 1}}, {"ceil_mode", 1}},
      {{"kernel_shape", Ints{2, 2}}, {"dilations", Ints{2, 1}}, {"strides", Ints{2, 2}}, {"ceil_mode", 1}},
      {{"kernel_shape", Ints{3, 2}}, {"strides", Ints{2, 2}}, {"auto_pad", "SAME_LOWER"}},
  };
  for (Attributes window : windows) {
    for (const char* type : {"MaxPool", "LpPool", "AveragePool"})
      cases.push_back({type, {reals({1, 2, 4, 5})}, window});
    cases.push_back({"AveragePool", {reals({2, 1, 4, 5})}, window.set("count_include_pad", 1)});
  }
  expect_gradients(cases);
}

TEST(GradientRules, Normalizations) {
  expect_gradients({
      {"BatchNormalization", {reals({2, 3, 2, 2}), reals({3}), reals({3}), reals({3}), positives({3})}},
      {"BatchNormalization", {reals({4}), reals({1}), reals({1}), reals({1}), positives({1})}},
      {"BatchNormalization",
       {reals({3, 2, 2}), reals({2}), reals({2}), reals({2}), positives({2})},
       {{"training_mode", 1}}},
      {"LayerNormalization", {reals({2, 2, 4}), reals({4}), reals({4})}},
      {"LayerNormalization", {reals({2, 2, 3}), reals({2, 1})}, {{"axis", 1}, {"epsilon", 0.1F}}},
      {"RMSNormalization", {reals({2, 2, 3}), reals({2, 3})}, {{"axis", -2}}},
      {"InstanceNormalization", {reals({2, 2, 2, 2}), reals({2}), reals({2})}},
      {"GroupNormalization", {reals({2, 4, 3}), reals({4}), reals({4})}, {{"num_groups", 2}}},
      {"LpNormalization", {reals({3, 2})}, {{"axis", 0}}},
      {"LpNormalization", {reals({2, 3})}, {{"p", 1}}},
      {"MeanVarianceNormalization", {reals({2, 2, 1, 3})}},
      {"LRN", {reals({2, 5, 1, 2})}, {{"size", 3}, {"alpha", 0.8F}}},
      {"LRN", {reals({1, 5})}, {{"size", 4}, {"alpha", 2.0F}, {"beta", 0.5F}, {"bias", 2.0F}}},
      {"Softmax", {reals({2, 3, 2})}, {{"axis", 1}}},
      {"LogSoftmax", {reals({2, 4})}},
      {"Hardmax", {reals({2, 3})}},
      {"com.microsoft.SkipLayerNormalization",
       {singles({1, 2, 4}), singles({1, 2, 4}), singles({4}), singles({4})},
       {{"epsilon", 0.1F}}},
  });
}

TEST(GradientRules, Reductions) {
  std::vector<OperatorCase> cases = {
      {"ReduceProd", {doubles({3, 3}, {2, 0, 3, 0, 0, 5, 1, 2, 3}), listed({1})}},
      {"ReduceMean", {reals({2, 3})}, {{"noop_with_empty_axes", 1}}},
      {"ReduceMean", {reals({2, 3, 2}), int64s({1})}, {{"keepdims", 0}}},
      {"ReduceMax", {reals({2, 3}), listed({})}, {{"keepdims", 0}}},
      {"ReduceMean", {reals({0, 3}), listed({1})}},
      {"CumSum", {reals({2, 3}), listed({1})}},
      {"CumSum", {reals({3, 2}), listed({0})}, {{"exclusive", 1}, {"reverse", 1}}},
  };
  for (const gradients::BuiltInRule& rule : gradients::reduction_rules()) {
    if (!rule.type.starts_with("Reduce")) continue;
    const double low = rule.type == "ReduceLogSum" ? 0.1 : -1;
    cases.push_back({rule.type, {reals({2, 3, 2}, low), listed({0, -1})}, {{"keepdims", 0}}});
    cases.push_back({rule.type, {reals({2, 3}, low)}});
  }
  expect_gradients(cases);
}

TEST(GradientRules, Losses) {
  const Tensor labels = int64s({2, 2}, {0, 2, -100, 2});
  expect_gradients({
      {"NegativeLogLikelihoodLoss", {reals({3, 2}), int64s({1, 0, 1})}},
      {"NegativeLogLikelihoodLoss", {reals({2, 3, 2}), labels, positives({3})}, {{"ignore_index", -100}}},
      {"NegativeLogLikelihoodLoss",
       {reals({2, 3, 2}), labels},
       {{"ignore_index", -100}, {"reduction", "none"}}},
      {"SoftmaxCrossEntropyLoss",
       {reals({2, 3}), int32s({2}, {2, 0}), positives({3})},
       {{"reduction", "sum"}},
       2},
  });
  EXPECT_THAT(error_of([] {
                gradients_at({"NegativeLogLikelihoodLoss", {reals({1, 2}), int64s({-1})}}, doubles({}, {1}));
              }),
              HasSubstr("out of range"));
}

TEST(GradientRules, Movement) {
  expect_gradients({
      {"Identity", {reals({2})}},
      {"Reshape", {reals({2, 3, 2}), listed({0, -1})}},
      {"Flatten", {reals({2, 3, 2})}},
      {"Squeeze", {reals({2, 1, 3})}},
      {"Unsqueeze", {reals({2, 3}), listed({1})}},
      {"Transpose", {reals({2, 3, 2})}},
      {"Transpose", {reals({2, 3, 4})}, {{"perm", Ints{1, 2, 0}}}},
      {"Expand", {reals({3, 1}), listed({2, 1, 2})}},
      {"Expand", {reals({3, 1}), int64s({2, 3, 2})}},
      {"Tile", {reals({2, 1, 3}), listed({2, 3, 1})}},
      {"Tile", {reals({2, 3}), int64s({0, 2})}},
      {"DepthToSpace", {reals({1, 8, 1, 2})}, {{"blocksize", 2}}},
      {"DepthToSpace", {reals({1, 12, 2, 1})}, {{"blocksize", 2}, {"mode", "CRD"}}},
      {"SpaceToDepth", {reals({1, 2, 2, 4})}, {{"blocksize", 2}}},
      {"Concat", {reals({2, 1}), constant(reals({2, 2})), reals({2, 0}), reals({2, 3})}, {{"axis", -1}}},
      {"Split", {reals({2, 5})}, {{"axis", 1}, {"num_outputs", 3}}, 3},
      {"Slice", {reals({4, 5}), listed({1, -4}), listed({3, INT64_MAX})}},
      {"Slice", {reals({4, 5}), listed({INT64_MIN}), listed({-2}), listed({-1}), listed({1})}},
      {"Slice", {reals({4}), listed({9}), listed({2})}},
      {"Slice", {reals({4, 3}), int32s({1}, {-3}), int32s({1}, {3})}},
      {"Slice", {reals({4, 5}), listed({-1, 0}), listed({-9, 5}), listed({0, 1}), listed({-2, 3})}},
      {"Pad", {reals({2, 4}), listed({1, -1, 0, 2}), reals({})}},
      {"Pad", {reals({2, 3}), listed({4, 2}), reals({}), listed({1})}, {{"mode", "reflect"}}},
      {"Pad", {reals({2, 3}), listed({1, 2, 2, -1})}, {{"mode", "edge"}}},
      {"Pad", {reals({3}), int64s({2, 4})}, {{"mode", "wrap"}}},
      {"Trilu", {reals({2, 3, 3}), constant(int64s({}, {1}))}, {{"upper", 0}}},
      {"ReverseSequence", {reals({3, 2}), int64s({2, 3})}},
      {"CenterCropPad", {reals({4, 2}), listed({2, 5})}},
  });
}

TEST(GradientRules, Indexing) {
  const Tensor repeating = int64s({2, 2}, {0, -1, 0, 2});
  expect_gradients({
      {"Gather", {reals({3, 2}), repeating}},
      {"Gather", {reals({2, 3, 2}), int32s({2, 2}, {1, 1, -3, 2})}, {{"axis", 1}}},
      {"Gather", {reals({2, 2, 3}), constant(int64s({}, {-1}))}, {{"axis", -1}}},
      {"GatherElements", {reals({3, 3}), repeating}},
      {"GatherND", {reals({2, 3, 2}), int64s({3, 2}, {0, 1, 1, -1, 0, 1})}},
      {"GatherND", {reals({2, 3, 2}), int64s({2, 2, 1}, {1, 1, 0, 2})}, {{"batch_dims", 1}}},
      {"Compress", {reals({2, 3}), bools({3}, {1, 0, 1})}, {{"axis", 1}}},
      {"TopK", {reals({4, 2}), listed({2})}, {{"axis", 0}}, 2},
      {"ScatterElements", {reals({3, 2}), repeating, reals({2, 2})}},
      {"ScatterElements", {reals({2, 3}), repeating, reals({2, 2})}, {{"axis", 1}, {"reduction", "add"}}},
      {"ScatterND", {reals({3, 2}), int64s({3, 1}, {2, 0, 2}), reals({3, 2})}},
  });
}

TEST(GradientRules, Resize) {
  const auto mode = [](const char* name, const char* coordinates = "half_pixel") {
    return Attributes{{"mode", name}, {"coordinate_transformation_mode", coordinates}};
  };
  expect_gradients({
      {"Resize", {reals({1, 2, 2, 3}), {}, fixed({1, 1, 2, 1.5})}},
      {"Resize", {reals({1, 1, 5, 3}), {}, {}, listed({1, 1, 2, 4})}, mode("nearest", "asymmetric")},
      {"Resize", {reals({1, 2, 2, 3}), fixed({}), fixed({1, 1, 2, 1.2})}, mode("linear")},
      {"Resize", {reals({1, 1, 4, 3}), {}, {}, listed({1, 1, 3, 5})}, mode("linear", "align_corners")},
      {"Resize", {reals({3, 4}), {}, {}, int64s({1, 6})}, mode("linear", "pytorch_half_pixel")},
      {"Resize", {reals({2, 7}), {}, fixed({0.6})}, mode("cubic").set("antialias", 1).set("axes", Ints{-1})},
      {"Resize",
       {reals({3, 4}), fixed({0.2, -0.3, 0.9, 0.8}), {}, listed({3, 5})},
       mode("linear", "tf_crop_and_resize").set("extrapolation_value", 3.0F)},
  });
}

TEST(GradientRules, Attention) {
  const auto heads = [](int64_t count, int64_t tokens) { return singles({1, count, tokens, 2}); };
  const auto tokens = [](int64_t count) { return singles({2, count, 4}); };
  const Attributes two_heads = {{"num_heads", 2}};
  const char* const multi_head = "com.microsoft.MultiHeadAttention";
  expect_gradients({
      {"Attention", {heads(2, 2), heads(2, 3), heads(2, 3)}},
      {"Attention",
       {heads(4, 2), heads(2, 3), heads(2, 3), singles({2, 3})},
       {{"softcap", 0.7F}, {"scale", 1.5F}}},
      // The second query sees no key, and the mask ends before the third key.
      {"Attention", {heads(1, 2), heads(1, 3), heads(1, 3), bools({2, 2}, {1, 1, 0, 0})}},
      {"Attention",
       {heads(1, 2), heads(1, 2), heads(1, 2), constant(floats({2, 2}, {0, -INFINITY, -FLT_MAX, -FLT_MAX}))}},
      {"Attention",
       {heads(1, 2), heads(1, 2), heads(1, 2), {}, heads(1, 1), heads(1, 1)},
       {{"is_causal", 1}},
       3},
      {"Attention",
       {tokens(2), tokens(3), tokens(3), {}, {}, {}, int64s({3, 1})},
       {{"is_causal", 1}, {"q_num_heads", 2}, {"kv_num_heads", 2}}},
      {multi_head,
       {tokens(2), tokens(3), tokens(3), singles({12}), int32s({2, 3}, {1, 1, 0, 1, 0, 1}),
        singles({1, 2, 2, 3})},
       two_heads},
      {multi_head,
       {tokens(2),
        tokens(2),
        tokens(2),
        {},
        int32s({2}, {3, 2}),
        {},
        singles({2, 2, 1, 2}),
        singles({2, 2, 1, 2})},
       {{"num_heads", 2}, {"unidirectional", 1}},
       3},
      {"com.microsoft.Attention",
       {singles({1, 3, 2}), singles({2, 12}), singles({12}), int32s({1}, {2})},
       two_heads},
      {"RotaryEmbedding",
       {singles({1, 2, 2, 4}), constant(singles({3, 2})), constant(singles({3, 2})), int64s({1, 2}, {2, 0})}},
      {"com.microsoft.RotaryEmbedding",
       {tokens(2), listed({1}), constant(singles({3, 1})), constant(singles({3, 1}))},
       {{"interleaved", 1}}},
  });
}

TEST(GradientRules, AttentionWithinAWindow) {
  const auto head = [](int64_t tokens) { return singles({1, 1, tokens, 2}); };
  const auto window = [](int64_t left, int64_t right) {
    return Attributes{{"left_window_size", left}, {"right_window_size", right}};
  };
  expect_gradients({
      {"Attention", {head(3), head(4), head(4)}, window(0, 1)},
      // The last query sees no key.
      {"Attention", {head(4), head(2), head(2)}, window(1, -1)},
      {"Attention", {head(2), head(2), head(2), {}, head(2), head(2)}, window(1, 1).set("is_causal", 1), 3},
      {"Attention", {head(3), head(4), head(4), {}, {}, {}, int64s(Ints{2})}, window(-1, 0)},
      {"Attention", {head(3), head(4), head(4)}, window(INT64_MAX, INT64_MAX)},
  });
}

TEST(GradientRules, FormsWithoutAGradientAreRefused) {
  EXPECT_EQ(refusal_of({"ScatterND", {reals({3}), int64s({1, 1}, {0}), reals({1})}, {{"reduction", "mul"}}}),
            "ScatterND node: It has no gradient with the reduction \"mul\".");
  EXPECT_EQ(refusal_of({"LayerNormalization", {singles({2, 3}), singles({3})}, {}, 2}),
            "LayerNormalization node: It has no gradient through its output \"Mean\".");
  EXPECT_EQ(refusal_of({"Resize", {reals({2}), {}, floats({1}, {2})}}),
            "Resize node: It has no gradient for its roi and scales.");
  EXPECT_THAT(refusal_of({"Resize",
                          {reals({2, 3}), {}, {}, listed({4, 4})},
                          {{"mode", "linear"}, {"keep_aspect_ratio_policy", "not_larger"}}}),
              HasSubstr("keeps the aspect ratio"));
  const Tensor x = singles({1, 1, 2, 2});
  EXPECT_THAT(refusal_of({"Attention", {x, x, x}, {}, 4}), HasSubstr("\"qk_matmul_output\""));
  EXPECT_THAT(refusal_of({"RotaryEmbedding", {x, singles({1, 2, 1}), singles({1, 2, 1})}}),
              HasSubstr("for its tables"));
}

TEST(GradientRules, EachNamesAnOperator) {
  using namespace gradients;
  for (const auto family : {elementwise_rules, product_rules, window_rules, normalization_rules,
                            reduction_rules, movement_rules}) {
    for (const BuiltInRule& rule : family()) EXPECT_EQ(find_rule(operator_named(rule.type).type), &rule);
  }
}

}  // namespace
}  // namespace firecrest::test
