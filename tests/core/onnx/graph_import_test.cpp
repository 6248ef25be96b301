#include "core/shape/shape.h"
#include "tests/core/onnx/importing.h"

namespace firecrest::onnx_test {
namespace {

Model of_x(Messages nodes, Messages functions = {}) {
  return {.inputs = {floats("x", {2})}, .nodes = std::move(nodes), .functions = std::move(functions)};
}
Values run_on_x(const Model& model) { return run_model(model, {{{2}, {-4, 9}}})[0]; }
Message call(std::string_view name, const Strings& inputs, const Strings& outputs,
             const Messages& attributes = {}) {
  return in_domain("local", node(name, inputs, outputs, attributes));
}
ValueType imported_type(const Message& type) {
  return import_model({.inputs = {typed("y", type)}}).inputs()[0]->type();
}

TEST(OnnxGraph, NamesVariablesAndOperatorsAfterTheFile) {
  const Model model = of_x({named("first", node("Neg", {"x"}, {"a"})), node("Abs", {"a"}, {"y"})});
  EXPECT_EQ(OnnxFile(source_of(model.file().bytes)).operator_count(), 2U);
  const Graph graph = import_model(model);
  const std::vector<Operator*> ops = graph.sorted_operators();
  ASSERT_EQ(ops.size(), 2U);
  EXPECT_EQ(ops[0]->name(), "first");
  EXPECT_EQ(ops[0]->output().name(), "a");
  EXPECT_EQ(ops[1]->name(), "y");
}

TEST(OnnxGraph, SortsALongChainGivenBackwards) {
  constexpr int length = 5000;
  Model model{.inputs = {floats("v0", {2})}, .outputs = {untyped(concat({"v", length}))}};
  for (int index = length; index > 0; --index) {
    model.nodes.push_back(node("Neg", {concat({"v", index - 1})}, {concat({"v", index})}));
  }
  const Graph graph = import_model(model);
  EXPECT_EQ(graph.operator_count(), size_t{length});
  EXPECT_EQ(graph.operator_with_id(0).name(), "v1");
}

TEST(OnnxGraph, EmptyNamesAreAbsentInputsAndOutputs) {
  Model model = of_x({node("Clip", {"x", "", "high"}, {"a"}), node("Dropout", {"a", "", ""}, {"y", ""})});
  model.initializers = {float_tensor("high", {}, {5})};
  expect_values(run_on_x(model), {{2}, {-4, 5}});
}

TEST(OnnxGraph, InitializerListedAsAnInputIsAConstant) {
  Model model = of_x({node("Add", {"x", "w"}, {"y"})});
  model.inputs = {floats("w", {2}), floats("x", {2})};
  model.initializers = {float_tensor("w", {2}, {1, 2})};
  EXPECT_EQ(import_model(model).inputs().size(), 1U);
  expect_values(run_on_x(model), {{2}, {-3, 11}});
}

TEST(OnnxGraph, OutputsMayBeInputsOrConstantsOrRepeated) {
  const Graph graph = import_model({.inputs = {floats("x", {2})},
                                    .initializers = {float_tensor("w", {1}, {1})},
                                    .outputs = {untyped("x"), untyped("w"), untyped("x")}});
  ASSERT_EQ(graph.outputs().size(), 3U);
  EXPECT_EQ(graph.outputs()[0].variable, graph.inputs()[0]);
  EXPECT_NE(graph.outputs()[1].variable->constant(), nullptr);
  EXPECT_EQ(graph.outputs()[2].variable, graph.inputs()[0]);
}

TEST(OnnxGraph, EachDynamicAxisHasItsOwnSymbol) {
  const Dims shape = *imported_type(tensor_type(DType::float32, {named_axis("n"), named_axis("n"), Message(),
                                                                 fixed_axis(-1), fixed_axis(0)}))
                          .shape;
  EXPECT_EQ(to_string(shape), "[n, n, ?, ?, 0]");
  EXPECT_FALSE(shape[0] == shape[1]);
  EXPECT_FALSE(shape[2] == shape[3]);
}

TEST(OnnxGraph, NoOtherNegativeSizeStandsForADynamicOne) {
  EXPECT_THAT(refusal_of({.inputs = {typed("y", tensor_type(DType::float32, {fixed_axis(-5)}))}}),
              testing::AllOf(testing::HasSubstr("\"y\""), testing::HasSubstr("negative size -5")));
}

TEST(OnnxGraph, ScalarInputDiffersFromOneWithNoRank) {
  EXPECT_TRUE(imported_type(tensor_type(DType::int32, {})).has_rank(0));
  EXPECT_FALSE(imported_type(unranked_type(DType::int32)).shape.has_value());
}

TEST(OnnxGraph, SequencesAndOptionalsKeepTheirItemsType) {
  const Message item = unranked_type(DType::int8);
  EXPECT_TRUE(imported_type(sequence_of(item)) == (ValueType{.dtype = DType::int8, .is_sequence = true}));
  EXPECT_TRUE(imported_type(optional_of(item)) == (ValueType{.dtype = DType::int8, .is_optional = true}));
  EXPECT_TRUE(imported_type(optional_of(sequence_of(item))) ==
              (ValueType{.dtype = DType::int8, .is_sequence = true, .is_optional = true}));
  EXPECT_THAT(refusal_of({.inputs = {typed("y", sequence_of(sequence_of(item)))}}),
              StartsWith("UNSUPPORTED_MODEL: Input \"y\""));
}

TEST(OnnxGraph, DeclaredOutputShapeIsShownButNotTrusted) {
  Model model = of_x({node("Neg", {"x"}, {"y"})});
  model.outputs = {floats("y", {7, 7})};
  const Graph graph = import_model(model);
  EXPECT_EQ(to_string(*graph.outputs()[0].declared.shape), "[7, 7]");
  EXPECT_EQ(to_string(*graph.outputs()[0].variable->shape()), "[2]");
}

TEST(OnnxGraph, AttributeWithNoTypeIsTypedByItsField) {
  expect_values(run_on_x(of_x({node("LeakyRelu", {"x"}, {"y"}, {Message().text(1, "alpha").real(2, 0.5)})})),
                {{2}, {-2, 9}});
}

TEST(OnnxGraph, BrokenWiringIsRefusedByName) {
  const std::pair<Messages, std::string_view> cases[] = {
      {{node("Neg", {"ghost"}, {"y"})}, "Neg node \"y\" reads \"ghost\", which no node"},
      {{node("Neg", {"x"}, {"a"})}, "produces the output \"y\""},
      {{named("p", node("Neg", {"x"}, {"y"})), named("q", node("Abs", {"x"}, {"y"}))},
       "\"y\" is defined twice: by Neg node \"p\" and by Abs node \"q\""},
      {{node("Neg", {"x"}, {"x"})}, "\"x\" is defined twice"},
      {{node("Neg", {"y"}, {"a"}), node("Abs", {"a"}, {"y"})}, "cycle: Abs node \"y\" reads \"a\""},
      {{node("Neg", {"y"}, {"y"})}, "cycle: Neg node \"y\""},
      {{node("Neg", {"x"}, {"y"}, {int_attribute("colour", 1)})}, "colour"},
      {{node("Neg", {"x"}, {"y"}, {graph_attribute("body", Message())})},
       "Neg node \"y\": The attribute \"body\""},
  };
  for (const auto& [nodes, message] : cases) {
    EXPECT_THAT(refusal_of(of_x(nodes)), AllOf(StartsWith("INVALID_MODEL"), HasSubstr(message)));
  }
}

TEST(OnnxFunctions, AttributesComeFromTheCallThenTheFunctionThenTheOperator) {
  const Messages leak = {node("LeakyRelu", {"in"}, {"out"}, {reference_attribute("alpha", "slope")})};
  const Message with_default = function("Leak", {"in"}, {"out"}, leak, {real_attribute("slope", 0.25)});
  expect_values(run_on_x(of_x({call("Leak", {"x"}, {"y"}, {real_attribute("slope", 0.5)})}, {with_default})),
                {{2}, {-2, 9}});
  expect_values(run_on_x(of_x({call("Leak", {"x"}, {"y"})}, {with_default})), {{2}, {-1, 9}});
  expect_values(run_on_x(of_x({call("Leak", {"x"}, {"y"})}, {function("Leak", {"in"}, {"out"}, leak)})),
                {{2}, {-0.04, 9}});
}

TEST(OnnxFunctions, NestedCallsPassAttributesOnAndKeepTheirNamesApart) {
  const Message scale = function("Scale", {"x"}, {"y"},
                                 {node("Constant", {}, {"a"}, {reference_attribute("value_float", "by")}),
                                  node("Mul", {"x", "a"}, {"y"})});
  const Message twice = function("Twice", {"x"}, {"y"},
                                 {call("Scale", {"x"}, {"a"}, {reference_attribute("by", "factor")}),
                                  call("Scale", {"a"}, {"y"}, {real_attribute("by", 10)})});
  const Model model = of_x({call("Twice", {"x"}, {"y"}, {real_attribute("factor", 2)})}, {twice, scale});
  expect_values(run_on_x(model), {{2}, {-80, 180}});
  const Graph graph = import_model(model);
  EXPECT_EQ(graph.sorted_operators()[0]->output().name(), "y/a");
  EXPECT_EQ(graph.sorted_operators()[1]->output().name(), "y");
}

TEST(OnnxFunctions, InputThatTheCallLeavesOutIsAbsentInside) {
  const Message clip = function("Bound", {"in", "low"}, {"out"}, {node("Clip", {"in", "low"}, {"out"})});
  expect_values(run_on_x(of_x({call("Bound", {"x"}, {"y"})}, {clip})), {{2}, {-4, 9}});
}

TEST(OnnxFunctions, InputHandedBackKeepsItsName) {
  const Graph graph =
      import_model(of_x({call("Same", {"x"}, {"y"})}, {function("Same", {"in"}, {"in"}, {})}));
  EXPECT_EQ(graph.outputs()[0].name, "y");
  EXPECT_EQ(graph.outputs()[0].variable->name(), "x");
}

TEST(OnnxFunctions, OverloadPicksTheBodyWhichHasItsOwnOpset) {
  const Message plain = function("F", {"in"}, {"out"}, {node("Neg", {"in"}, {"out"})});
  const Message old =
      function("F", {"in"}, {"out"}, {node("Clip", {"in"}, {"out"}, {real_attribute("max", 1)})})
          .text(13, "old")
          .child(9, opset_import("", 6));
  expect_values(run_on_x(of_x({call("F", {"x"}, {"y"}).text(8, "old")}, {old, plain})), {{2}, {-4, 1}});
  expect_values(run_on_x(of_x({call("F", {"x"}, {"y"})}, {old, plain})), {{2}, {4, -9}});
}

TEST(OnnxFunctions, RecursionIsRefused) {
  EXPECT_THAT(refusal_of(of_x({call("F", {"x"}, {"y"})},
                              {function("F", {"in"}, {"out"}, {call("F", {"in"}, {"out"})})})),
              AllOf(StartsWith("UNSUPPORTED_MODEL"), HasSubstr("recursive")));
}

TEST(OnnxFunctions, ExponentialExpansionIsRefused) {
  // The long doc_string makes each call costly, so that the budget runs out quickly.
  Messages functions = {function("F0", {"in"}, {"in"}, {}).text(8, std::string(1 << 20, ' '))};
  for (int level = 1; level <= 30; ++level) {
    const std::string inner = concat({"F", level - 1});
    functions.push_back(function(concat({"F", level}), {"in"}, {"out"},
                                 {call(inner, {"in"}, {"a"}), call(inner, {"a"}, {"out"})}));
  }
  EXPECT_THAT(refusal_of(of_x({call("F30", {"x"}, {"y"})}, functions)),
              HasSubstr("functions expand to more than"));
}

}  // namespace
}  // namespace firecrest::onnx_test
