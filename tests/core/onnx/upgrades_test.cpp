#include <cmath>

#include "tests/core/onnx/importing.h"

namespace firecrest::onnx_test {
namespace {

/// A model of one node, with a graph input of the shape and dtype of each feed.
struct OldNode {
  Model model() const {
    Model model{.opset = opset, .outputs = {}};
    Strings names;
    for (const Values& feed : feeds) {
      Messages axes;
      for (const int64_t size : feed.shape) axes.push_back(fixed_axis(size));
      names.push_back(concat({"x", names.size()}));
      model.inputs.push_back(
          typed(names.back(), is_ranked ? tensor_type(feed.dtype, axes) : unranked_type(feed.dtype)));
    }
    model.nodes = {named("old", node(op_type, names, outputs, attributes))};
    for (const std::string& output : outputs) {
      if (!output.empty()) model.outputs.push_back(untyped(output));
    }
    return model;
  }

  void gives(const Values& expected, size_t output = 0) const {
    SCOPED_TRACE(concat({op_type, " at opset ", opset}));
    expect_values(run_model(model(), feeds).at(output), expected);
  }

  int64_t opset;
  std::string op_type;
  std::vector<Values> feeds;
  Messages attributes;
  Strings outputs = {"y"};
  bool is_ranked = true;
};

const Values matrix = {{2, 3}, {1, 2, 3, 4, 5, 6}};
const Messages from_first_axis = {int_attribute("broadcast", 1), int_attribute("axis", 0)};

TEST(OnnxUpgrades, ConsumedInputsIsDroppedOnlyWhereItExisted) {
  OldNode neg{5, "Neg", {{{1}, {2}}}, {ints_attribute("consumed_inputs", {0})}};
  neg.gives({{1}, {-2}});
  neg.opset = 6;
  EXPECT_THAT(refusal_of(neg.model()), HasSubstr("consumed_inputs"));
}

TEST(OnnxUpgrades, AnEmptyAutoPadIsNotSet) {
  const Messages window = {ints_attribute("kernel_shape", {2}), text_attribute("auto_pad", "")};
  OldNode{11, "MaxPool", {{{1, 1, 3}, {1, 2, 3}}}, window}.gives({{1, 1, 2}, {2, 3}});
}

TEST(OnnxUpgrades, LegacyBroadcastStartsAtItsAxis) {
  const std::vector<Values> numbers = {{{2, 2}, {1, 2, 3, 4}}, {{2}, {2, 4}}};
  const std::vector<Values> bools = {{{2, 2}, {0, 1, 0, 1}, DType::boolean}, {{2}, {0, 1}, DType::boolean}};
  OldNode{6, "Add", numbers, from_first_axis}.gives({{2, 2}, {3, 4, 7, 8}});
  OldNode{6, "Sub", numbers, from_first_axis}.gives({{2, 2}, {-1, 0, -1, 0}});
  OldNode{6, "Mul", numbers, from_first_axis}.gives({{2, 2}, {2, 4, 12, 16}});
  OldNode{6, "Div", numbers, from_first_axis}.gives({{2, 2}, {0.5, 1, 0.75, 1}});
  OldNode{6, "Pow", numbers, from_first_axis}.gives({{2, 2}, {1, 4, 81, 256}});
  OldNode{6, "Equal", numbers, from_first_axis}.gives({{2, 2}, {0, 1, 0, 1}, DType::boolean});
  OldNode{6, "Less", numbers, from_first_axis}.gives({{2, 2}, {1, 0, 1, 0}, DType::boolean});
  OldNode{6, "Greater", numbers, from_first_axis}.gives({{2, 2}, {0, 0, 0, 0}, DType::boolean});
  OldNode{6, "And", bools, from_first_axis}.gives({{2, 2}, {0, 0, 0, 1}, DType::boolean});
  OldNode{6, "Or", bools, from_first_axis}.gives({{2, 2}, {0, 1, 1, 1}, DType::boolean});
  OldNode{6, "Xor", bools, from_first_axis}.gives({{2, 2}, {0, 1, 1, 0}, DType::boolean});
  OldNode{6, "Add", numbers, {int_attribute("broadcast", 1)}}.gives({{2, 2}, {3, 6, 5, 8}});
}

TEST(OnnxUpgrades, SoftmaxOfAListHasNoDefaultAxis) {
  EXPECT_THAT(refusal_of(OldNode{11, "Softmax", {{{3}, {1, 2, 3}}}}.model()), HasSubstr("has no axis 1"));
}

TEST(OnnxUpgrades, LegacyBroadcastThatCannotBePlacedIsRefused) {
  const std::vector<Values> feeds = {matrix, {{2}, {1, 2}}};
  EXPECT_THAT(refusal_of(OldNode{6, "Add", feeds, from_first_axis, {"y"}, false}.model()),
              StartsWith("UNSUPPORTED_MODEL: Add node \"old\": At opset 6, an input of unknown rank"));
  EXPECT_THAT(
      refusal_of(OldNode{6, "Add", feeds, {int_attribute("broadcast", 1), int_attribute("axis", 2)}}.model()),
      HasSubstr("does not fit"));
}

TEST(OnnxUpgrades, GemmLosesItsBroadcastFlag) {
  OldNode{6, "Gemm", {matrix, {{3, 1}, {1, 1, 1}}, {{1}, {10}}}, {int_attribute("broadcast", 1)}}.gives(
      {{2, 1}, {16, 25}});
}

TEST(OnnxUpgrades, PReluSlopesWerePerChannel) {
  const std::vector<Values> feeds = {{{1, 2, 2}, {-1, -1, -1, -1}}, {{2}, {2, 3}}};
  OldNode{6, "PRelu", feeds}.gives({{1, 2, 2}, {-2, -2, -3, -3}});
  OldNode{7, "PRelu", feeds}.gives({{1, 2, 2}, {-2, -3, -2, -3}});
}

TEST(OnnxUpgrades, CastNamedItsTarget) {
  OldNode{1, "Cast", {{{1}, {2.5}}}, {text_attribute("to", "INT32")}}.gives({{1}, {2}, DType::int32});
  OldNode{5, "Cast", {{{1}, {2.5}}}, {text_attribute("to", "DOUBLE")}}.gives({{1}, {2.5}, DType::float64});
  EXPECT_THAT(refusal_of(OldNode{1, "Cast", {matrix}, {text_attribute("to", "REAL")}}.model()),
              HasSubstr("\"REAL\""));
}

TEST(OnnxUpgrades, ClipBoundsBecomeInputsOfTheDataDtype) {
  OldNode{10, "Clip", {matrix}, {real_attribute("min", 2), real_attribute("max", 5)}}.gives(
      {{2, 3}, {2, 2, 3, 4, 5, 5}});
  OldNode{1, "Clip", {{{2}, {-1e300, 9}, DType::float64}}, {real_attribute("max", 5)}}.gives(
      {{2}, {-1e300, 5}, DType::float64});
  OldNode{6, "Clip", {{{1}, {1e300}, DType::float64}}}.gives(
      {{1}, {std::numeric_limits<float>::max()}, DType::float64});
}

TEST(OnnxUpgrades, ConcatDefaultedToAxisOne) {
  OldNode{3, "Concat", {{{2, 1}, {1, 2}}, {{2, 1}, {3, 4}}}}.gives({{2, 2}, {1, 3, 2, 4}});
}

TEST(OnnxUpgrades, PadAmountsAndValueBecomeInputs) {
  const Values row = {{1, 2}, {1, 2}};
  OldNode{1, "Pad", {row}, {ints_attribute("paddings", {0, 1, 0, 0})}}.gives({{1, 3}, {0, 1, 2}});
  OldNode{10, "Pad", {row}, {ints_attribute("pads", {0, 0, 0, 1}), real_attribute("value", 7)}}.gives(
      {{1, 3}, {1, 2, 7}});
  OldNode{2, "Pad", {row}, {ints_attribute("pads", {0, 1, 0, 1}), text_attribute("mode", "edge")}}.gives(
      {{1, 4}, {1, 1, 2, 2}});
}

TEST(OnnxUpgrades, ShapesAxesAndBoundsBecomeInputs) {
  const Values column = {{1, 2, 1}, {1, 2}};
  OldNode{4, "Reshape", {matrix}, {ints_attribute("shape", {-1, 2})}}.gives({{3, 2}, matrix.elements});
  OldNode{12, "Squeeze", {column}, {ints_attribute("axes", {-1})}}.gives({{1, 2}, {1, 2}});
  OldNode{12, "Squeeze", {column}}.gives({{2}, {1, 2}});
  OldNode{12, "Unsqueeze", {matrix}, {ints_attribute("axes", {0, 3})}}.gives({{1, 2, 3, 1}, matrix.elements});
  OldNode{9, "Slice", {matrix}, {ints_attribute("starts", {1}), ints_attribute("ends", {99})}}.gives(
      {{1, 3}, {4, 5, 6}});
  OldNode{9,
          "Slice",
          {matrix},
          {ints_attribute("starts", {0}), ints_attribute("ends", {-2}), ints_attribute("axes", {1})}}
      .gives({{2, 1}, {1, 4}});
}

TEST(OnnxUpgrades, AttributeOfTheWrongKindIsRefusedByName) {
  EXPECT_THAT(refusal_of(OldNode{12, "Squeeze", {matrix}, {real_attribute("axes", 0)}}.model()),
              StartsWith("INVALID_MODEL: Squeeze node \"old\": The attribute \"axes\""));
}

TEST(OnnxUpgrades, EveryReductionTakesItsAxesAsAnAttributeUpToItsLastOldOpset) {
  const std::pair<std::string, double> reductions[] = {
      {"Sum", 7},
      {"Mean", 3.5},
      {"Max", 4},
      {"Min", 3},
      {"Prod", 12},
      {"L1", 7},
      {"L2", 5},
      {"SumSquare", 25},
      {"LogSum", 1.9459101},
      {"LogSumExp", 4.3132617},
  };
  for (const auto& [name, expected] : reductions) {
    OldNode{name == "Sum" ? 12 : 17, "Reduce" + name, {{{2, 2}, {3, 4, 4, 3}}}, {ints_attribute("axes", {1})}}
        .gives({{2, 1}, {expected, expected}});
  }
  OldNode{1, "ReduceSum", {matrix}, {int_attribute("keepdims", 0)}}.gives({{}, {21}});
}

TEST(OnnxUpgrades, SplitTakesItsSizesInEachOldForm) {
  const Values four = {{4}, {1, 2, 3, 4}};
  OldNode{1, "Split", {four, {{2}, {3, 1}}}, {}, {"y", "z"}}.gives({{1}, {4}}, 1);
  OldNode{12, "Split", {four}, {ints_attribute("split", {1, 3})}, {"y", "z"}}.gives({{3}, {2, 3, 4}}, 1);
  OldNode{17, "Split", {four, {{2}, {1, 3}, DType::int64}}, {}, {"y", "z"}}.gives({{3}, {2, 3, 4}}, 1);
  OldNode{17, "Split", {four}, {}, {"y", "z"}}.gives({{2}, {3, 4}}, 1);
  OldNode{2, "Split", {matrix}, {int_attribute("axis", 1)}, {"y", "z", "w"}}.gives({{2, 1}, {3, 6}}, 2);
  EXPECT_THAT(refusal_of(OldNode{17, "Split", {matrix}, {int_attribute("axis", 1)}, {"y", "z"}}.model()),
              HasSubstr("2 equal parts"));
}

TEST(OnnxUpgrades, TileRepeatedAlongOneAxis) {
  const Model model{.opset = 5,
                    .inputs = {floats("x", {2, 1})},
                    .initializers = {float_tensor("tiles", {}, {3}), float_tensor("axis", {}, {1})},
                    .nodes = {node("Tile", {"x", "tiles", "axis"}, {"y"})}};
  expect_values(run_model(model, {{{2, 1}, {1, 2}}})[0], {{2, 3}, {1, 1, 1, 2, 2, 2}});
  EXPECT_THAT(refusal_of(OldNode{5, "Tile", {matrix, {{}, {3}}, {{}, {1}}}}.model()),
              StartsWith("UNSUPPORTED_MODEL"));
}

TEST(OnnxUpgrades, DropoutPassesDataThroughAndItsMaskOnceHadTheDataDtype) {
  const Values pair = {{2}, {3, 4}};
  OldNode{6, "Dropout", {pair}, {int_attribute("is_test", 1), real_attribute("ratio", 0.9F)}}.gives(pair);
  OldNode{9, "Dropout", {pair}, {real_attribute("ratio", 0.9F)}, {"y", "mask"}}.gives({{2}, {1, 1}}, 1);
  OldNode{11, "Dropout", {pair}, {real_attribute("ratio", 0.9F)}, {"y", "mask"}}.gives(
      {{2}, {1, 1}, DType::boolean}, 1);
}

TEST(OnnxUpgrades, DropoutInTrainingModeIsNotTakenForIdentity) {
  const OldNode training{6, "Dropout", {matrix}, {int_attribute("is_test", 0)}};
  const std::vector<double> results = run_model(training.model(), training.feeds)[0].elements;
  for (size_t i = 0; i < results.size(); ++i)
    EXPECT_THAT(results[i], ::testing::AnyOf(0, 2 * matrix.elements[i]));
}

TEST(OnnxUpgrades, GroupNormalizationOnceHadParametersForEachGroup) {
  const std::vector<Values> feeds = {{{1, 4}, {1, 3, 7, 5}}, {{2}, {2, 4}}, {{2}, {0, 10}}};
  OldNode{18, "GroupNormalization", feeds, {int_attribute("num_groups", 2), real_attribute("epsilon", 3)}}
      .gives({{1, 4}, {-1, 1, 12, 8}});
}

TEST(OnnxUpgrades, SmallOperatorsKeepTheirOldMeanings) {
  const Values image = {{1, 2, 1, 2}, {1, 3, 7, 5}};
  const std::vector<Values> last_index = {{{1}, {-1}}, {{}, {2}}, {{2}, {0, 1}}};
  OldNode{9, "OneHot", last_index}.gives({{1, 2}, {0, 0}});
  OldNode{11, "OneHot", last_index}.gives({{1, 2}, {0, 1}});
  OldNode{1, "Selu", {{{1}, {-100}}}}.gives({{1}, {-1.6732 * 1.0507}});
  OldNode{11, "Hardmax", {image}}.gives({image.shape, {0, 0, 1, 0}});
  OldNode{1, "GlobalLpPool", {image}, {real_attribute("p", 1)}}.gives({{1, 2, 1, 1}, {4, 12}});
  EXPECT_THAT(refusal_of(OldNode{1, "GlobalLpPool", {image}, {real_attribute("p", 1.5F)}}.model()),
              HasSubstr("no whole number"));
  OldNode{8, "MeanVarianceNormalization", {image}}.gives({image.shape, {-1, 1, 1, -1}});
  OldNode{8,
          "MeanVarianceNormalization",
          {image},
          {int_attribute("across_channels", 1), int_attribute("normalize_variance", 0)}}
      .gives({image.shape, {-3, -1, 3, 1}});
  OldNode{9, "DynamicSlice", {matrix, {{1}, {1}, DType::int64}, {{1}, {2}, DType::int64}}}.gives(
      {{1, 3}, {4, 5, 6}});
}

const std::vector<Values> per_channel = {
    {{1, 2, 2}, {1, 3, 5, 8}}, {{2}, {2, 3}}, {{2}, {10, 20}}, {{2}, {1, 2}}, {{2}, {3, 8}}};

TEST(OnnxUpgrades, BatchNormalizationLosesItsOldAttributes) {
  const Values expected = {{1, 2, 2}, {10, 12, 23, 26}};
  const Message epsilon = real_attribute("epsilon", 1);
  OldNode{1,
          "BatchNormalization",
          per_channel,
          {epsilon, int_attribute("is_test", 1), int_attribute("spatial", 1),
           ints_attribute("consumed_inputs", {0, 0, 0, 1, 1})}}
      .gives(expected);
  OldNode{8, "BatchNormalization", per_channel, {epsilon, int_attribute("spatial", 0)}}.gives(expected);
  OldNode{13,
          "BatchNormalization",
          per_channel,
          {epsilon, real_attribute("momentum", 0.5)},
          {"y", "", "", "", ""}}
      .gives(expected);
}

TEST(OnnxUpgrades, NonSpatialBatchNormalizationHasStatisticsForEachActivation) {
  const std::vector<Values> feeds = {
      {{2, 1, 2}, {1, 5, 3, 8}}, {{1, 2}, {2, 3}}, {{1, 2}, {10, 20}}, {{1, 2}, {1, 2}}, {{1, 2}, {3, 8}}};
  OldNode{7, "BatchNormalization", feeds, {real_attribute("epsilon", 1), int_attribute("spatial", 0)}}.gives(
      {{2, 1, 2}, {10, 23, 12, 26}});
}

TEST(OnnxUpgrades, OldBatchNormalizationTrainsWhenAskedForStatistics) {
  const Message no_epsilon = real_attribute("epsilon", 0);
  const Values by_batch = {{1, 2, 2}, {8, 12, 17, 23}};
  const OldNode training{13,
                         "BatchNormalization",
                         per_channel,
                         {no_epsilon, real_attribute("momentum", 0.5F)},
                         {"y", "mean", "var", "saved_mean", "saved_var"}};
  training.gives(by_batch);
  training.gives({{2}, {1.5, 4.25}}, 1);
  training.gives({{2}, {1, 2.25}}, 4);
  OldNode{6, "BatchNormalization", per_channel, {no_epsilon, int_attribute("is_test", 0)}}.gives(by_batch);
  const OldNode per_activation{
      7, "BatchNormalization", per_channel, {int_attribute("spatial", 0)}, {"y", "mean", "var"}};
  EXPECT_THAT(refusal_of(per_activation.model()),
              AllOf(StartsWith("UNSUPPORTED_MODEL"), HasSubstr("training mode")));
}

TEST(OnnxUpgrades, OldSoftmaxSpansAllTrailingAxes) {
  const Values logits = {{1, 2, 2}, {0, std::log(2), std::log(3), std::log(4)}};
  for (const bool is_ranked : {true, false}) {
    OldNode{12, "Softmax", {logits}, {}, {"y"}, is_ranked}.gives({{1, 2, 2}, {0.1, 0.2, 0.3, 0.4}});
    OldNode{1, "LogSoftmax", {logits}, {int_attribute("axis", -2)}, {"y"}, is_ranked}.gives(
        {{1, 2, 2}, {std::log(0.1), std::log(0.2), std::log(0.3), std::log(0.4)}});
    OldNode{12, "Softmax", {{{2, 0, 3}, {}}}, {}, {"y"}, is_ranked}.gives({{2, 0, 3}, {}});
  }
  OldNode{13, "Softmax", {logits}, {int_attribute("axis", 1)}}.gives(
      {{1, 2, 2}, {0.25, 1 / 3., 0.75, 2 / 3.}});
}

TEST(OnnxUpgrades, OldSoftmaxOnTheLastAxisStaysOneOperator) {
  EXPECT_EQ(import_model(OldNode{11, "Softmax", {matrix}}.model()).operator_count(), 1U);
  EXPECT_EQ(import_model(OldNode{11, "Softmax", {matrix}, {int_attribute("axis", -1)}, {"y"}, false}.model())
                .operator_count(),
            1U);
}

TEST(OnnxUpgrades, UpsampleIsAResizeFromTheCorner) {
  const Values image = {{1, 1, 1, 2}, {0, 4}};
  const Values smooth = {{1, 1, 1, 4}, {0, 2, 4, 4}};
  const Messages by_axis = {real_attribute("height_scale", 1), real_attribute("width_scale", 2),
                            text_attribute("mode", "bilinear")};
  OldNode{1, "Upsample", {image}, by_axis}.gives(smooth);
  OldNode{
      7, "Upsample", {image}, {attribute_header("scales", 6).real(7, 1).real(7, 1).real(7, 1).real(7, 2.5)}}
      .gives({{1, 1, 1, 5}, {0, 0, 0, 4, 4}});
  OldNode{9, "Upsample", {image, {{4}, {1, 1, 1, 2}}}, {text_attribute("mode", "linear")}}.gives(smooth);
}

TEST(OnnxUpgrades, TheFirstResizeRoundsUpOnlyAlongAnAxisThatShrinks) {
  OldNode{10, "Resize", {{{2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}}, {{2}, {1.5, 0.6}}}}.gives(
      {{3, 2}, {1, 3, 1, 3, 5, 7}});
}

TEST(OnnxUpgrades, ScatterIsScatterElements) {
  OldNode{9, "Scatter", {matrix, {{1, 2}, {1, 0}, DType::int64}, {{1, 2}, {8, 9}}}}.gives(
      {{2, 3}, {1, 9, 3, 8, 5, 6}});
}

}  // namespace
}  // namespace firecrest::onnx_test
