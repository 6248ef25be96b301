#include "tests/core/onnx/flow_models.h"

namespace firecrest::onnx_test {
namespace {

const Values pair{{1, 2}, {1, -2}};

std::string output_types(const Model& model) {
  const Graph graph = import_model(model);
  return join(graph.outputs(), "; ",
              [](const GraphOutput& output) { return output.variable->type().to_string(); });
}

Message loop(const Messages& nodes, const Strings& results, const Strings& outputs = {"y"}) {
  return node("Loop", {"n", "", "x"}, outputs, {body("body", {"i", "go", "v"}, nodes, results)});
}

TEST(BodyImport, ValuesAreCapturedFromAnyDepthAndConstantsAreCopied) {
  const Message inner = if_node("c", {"t"}, {{node("Add", {"x", "w"}, {"sum"})}, {"sum"}}, {{}, {"x"}});
  const Model model{.inputs = {rows_input(), condition_input()},
                    .initializers = {float_tensor("w", {2}, {10, 20})},
                    .nodes = {if_node("c", {"y"}, {{inner}, {"t"}}, {{node("Neg", {"x"}, {"t"})}, {"t"}})}};
  const Graph graph = import_model(model);
  const Operator& op = *graph.outputs()[0].variable->producer();
  EXPECT_EQ(op.attributes().integer("captures"), 2);
  for (const Graph* branch : op.bodies()) EXPECT_EQ(branch->inputs().size(), 2U);
  expect_results(model, {pair, truth(true)}, {{{1, 2}, {11, 18}}});
  expect_results(model, {pair, truth(false)}, {{{1, 2}, {-1, 2}}});
}

TEST(BodyImport, ANodeComesAfterWhatItCaptures) {
  Model model{.inputs = {rows_input(), condition_input()},
              .nodes = {if_node("c", {"y"}, {{}, {"late"}}, {{}, {"x"}}), node("Neg", {"x"}, {"late"})}};
  expect_results(model, {pair, truth(true)}, {{{1, 2}, {-1, 2}}});
  model.nodes[1] = node("Neg", {"y"}, {"late"});
  EXPECT_THAT(refusal_of(model), HasSubstr("cycle"));
}

TEST(BodyImport, OneBranchMayShadowWhatTheOtherCaptures) {
  const Model model{.inputs = {rows_input(), condition_input()},
                    .nodes = {node("Neg", {"x"}, {"t"}),
                              if_node("c", {"y"}, {{node("Relu", {"x"}, {"t"})}, {"t"}}, {{}, {"t"}})}};
  expect_results(model, {pair, truth(true)}, {{{1, 2}, {1, 0}}});
  expect_results(model, {pair, truth(false)}, {{{1, 2}, {-1, 2}}});
}

TEST(BodyImport, InputsAndInitializersOfABodyShadowOuterNames) {
  const Message doubling = body("body", {"i", "go", "x", "w"}, {node("Mul", {"x", "w"}, {"next"})},
                                {"go", "next"}, {float_tensor("w", {}, {2})});
  expect_results({.inputs = {rows_input(), count_input()},
                  .initializers = {float_tensor("w", {}, {7})},
                  .nodes = {node("Loop", {"n", "", "x"}, {"y"}, {doubling})}},
                 {pair, count(3)}, {{{1, 2}, {8, -16}}});
}

TEST(BodyImport, BodiesAndFunctionsLieInEachOther) {
  const Message leaky = node("LeakyRelu", {"a"}, {"t"}, {reference_attribute("alpha", "slope")});
  const Message choose =
      function("Choose", {"flag", "a"}, {"b"}, {if_node("flag", {"b"}, {{leaky}, {"t"}}, {{}, {"a"}})});
  const Message call =
      in_domain("local", node("Choose", {"c", "v"}, {"next"}, {real_attribute("slope", 0.5)}));
  expect_results({.inputs = {rows_input(), count_input(), condition_input()},
                  .nodes = {loop({call}, {"go", "next"})},
                  .functions = {choose}},
                 {pair, count(2), truth(true)}, {{{1, 2}, {1, -0.5}}});
}

TEST(BodyImport, AFunctionThatCallsItselfInABodyIsRefused) {
  const auto call = [](const char* output) { return in_domain("local", node("Again", {"c"}, {output})); };
  const Message again =
      function("Again", {"c"}, {"b"}, {if_node("c", {"b"}, {{call("t")}, {"t"}}, {{}, {"c"}})});
  EXPECT_THAT(refusal_of({.inputs = {condition_input()}, .nodes = {call("y")}, .functions = {again}}),
              AllOf(StartsWith("UNSUPPORTED_MODEL"), HasSubstr("is recursive")));
}

TEST(BodyImport, SizesThatNoTripChangesReachTheOutputs) {
  const Messages inputs = {rows_input(), count_input()};
  EXPECT_EQ(output_types({.inputs = inputs,
                          .nodes = {loop({node("Add", {"v", "x"}, {"s"})}, {"go", "s", "s"}, {"y", "z"})},
                          .outputs = {untyped("y"), untyped("z")}}),
            "float32 [rows, 2]; float32 [?, rows, 2]");
  const Message longer = node("Concat", {"v", "x"}, {"s"}, {int_attribute("axis", 0)});
  EXPECT_EQ(output_types({.inputs = inputs, .nodes = {loop({longer}, {"go", "s"})}}), "float32 [?, 2]");
}

TEST(BodyImport, DeclaredTypesOfABodyAreNotBelieved) {
  const Model lying{.inputs = {untyped("i"), untyped("go"), floats("v", {1, 2})},
                    .nodes = {node("Concat", {"v", "v"}, {"s"}, {int_attribute("axis", 0)})},
                    .outputs = {untyped("go"), floats("s", {1, 2})}};
  expect_results({.inputs = {floats("x", {1, 2}), count_input()},
                  .nodes = {node("Loop", {"n", "", "x"}, {"v"}, {graph_attribute("body", lying.graph())}),
                            node("Shape", {"v"}, {"y"})}},
                 {pair, count(3)}, {{{2}, {8, 2}, DType::int64}});
}

TEST(BodyImport, AChangeOfShapeIsFollowedThroughManyCarriedValues) {
  Strings operands = {"n", ""};
  Strings inputs = {"i", "go"};
  Strings results = {"go", "longer"};
  Strings outputs;
  for (int index = 0; index < 12; ++index) {
    operands.emplace_back("x");
    inputs.push_back(concat({"v", index}));
    if (index < 11) results.push_back(inputs.back());
    outputs.push_back(concat({"final", index}));
  }
  const Message longer = node("Concat", {"v0", "x"}, {"longer"}, {int_attribute("axis", 0)});
  for (const Message& x : {floats("x", {1, 2}), rows_input()}) {
    expect_results({.inputs = {x, count_input()},
                    .nodes = {node("Loop", operands, outputs, {body("body", inputs, {longer}, results)}),
                              node("Shape", {"final11"}, {"y"})}},
                   {pair, count(13)}, {{{2}, {3, 2}, DType::int64}});
  }
}

TEST(BodyImport, AnIllShapedBranchFailsOnlyWhenItIsTaken) {
  for (const char* squeezed : {"x", "w"}) {
    const Model model{.inputs = {floats("x", {1, 2}), condition_input()},
                      .initializers = {int64_tensor("axes", {1}, {1}), float_tensor("w", {1, 2}, {3, 4})},
                      .nodes = {if_node("c", {"y"}, {{node("Squeeze", {squeezed, "axes"}, {"t"})}, {"t"}},
                                        {{node("Neg", {"x"}, {"t"})}, {"t"}})}};
    expect_results(model, {pair, truth(false)}, {{{1, 2}, {-1, 2}}});
    EXPECT_THAT(run_error(model, {pair, truth(true)}),
                AllOf(StartsWith("If node \"y\""), HasSubstr("must have size 1")));
  }
}

TEST(BodyImport, AScanOfOpset8RunsOnEachItemOfItsBatch) {
  const Message trip =
      body("body", {"sum", "item"}, {node("Sum", {"sum", "item", "extra"}, {"next"})}, {"next", "next"});
  const Messages attributes = {trip, int_attribute("num_scan_inputs", 1), ints_attribute("directions", {1})};
  expect_results({.opset = 8,
                  .inputs = {floats("start", {2}), rows_input(), floats("extra", {})},
                  .nodes = {node("Scan", {"", "start", "x"}, {"y", "sums"}, attributes)},
                  .outputs = {untyped("y"), untyped("sums")}},
                 {{{2}, {0, 10}}, {{2, 2}, {1, 2, 3, 4}}, {{}, {100}}},
                 {{{2}, {203, 217}}, {{2, 2}, {102, 203, 114, 217}}});
}

// Each level takes several attempts, which would multiply without a bound.
TEST(BodyImport, DeepNestingLoadsOrIsRefusedWithBoundedWork) {
  const auto nested = [](const Message& innermost) {
    Messages nodes = {innermost};
    for (int level = 0; level < 30; ++level) {
      nodes.push_back(node("Concat", {"y", "y"}, {"longer"}, {int_attribute("axis", 0)}));
      nodes = {loop(nodes, {"go", "longer"})};
    }
    return Model{.inputs = {floats("x", {1, 2}), count_input()}, .nodes = nodes};
  };
  expect_results(nested(node("Neg", {"v"}, {"y"})), {pair, count(0)}, {pair});
  EXPECT_THAT(refusal_of(nested(node("Add", {"v", "i"}, {"y"}))), HasSubstr("is int64; expected float32"));
}

TEST(BodyImport, MismatchesAreRefusedByName) {
  const auto scan = [](const Message& attribute) {
    return node("Scan", {"x"}, {"y"},
                {body("body", {"row"}, {}, {"row"}), int_attribute("num_scan_inputs", 1), attribute});
  };
  const std::pair<Message, std::string> cases[] = {
      {if_node("c", {"y"}, {{}, {"x"}}, {{}, {"n"}}), "float32 in then_branch and int64 in else_branch"},
      {if_node("c", {"y"}, {{}, {"x"}}, {{}, {"x", "x"}}), "then_branch gives 1 outputs and else_branch 2"},
      {if_node("c", {"y", "z"}, {{}, {"x"}}, {{}, {"x"}}), "has no output 1"},
      {if_node("c", {"y"}, {{}, {"nowhere"}}, {{}, {"x"}}), "reads \"nowhere\""},
      {if_node("c", {"y"}, {}, {}), "then_branch has no outputs"},
      {if_node("n", {"y"}, {{}, {"x"}}, {{}, {"x"}}), "\"cond\" is int64"},
      {if_node("c", {"y"}, {{}, {"list"}}, {{}, {"x"}}),
       "is sequence of float32 of any shape in then_branch"},
      {node("If", {"c"}, {"y"}, {body("then_branch", {}, {}, {"x"})}), "\"else_branch\" is missing"},
      {node("Loop", {"n", ""}, {"y"}, {body("body", {"i", "go", "v"}, {}, {"go", "v"})}), "its body takes 3"},
      {loop({}, {"go", "i"}), "\"v\" enters the body as float32 and leaves it as int64"},
      {loop({}, {"v", "v"}), "The condition that its body gives is float32"},
      {node("Loop", {"n", "", "x", "x"}, {"y"}, {body("body", {"i", "go", "a", "b"}, {}, {"go", "a"})}),
       "carries 2 values, but its body gives back 1"},
      {scan(ints_attribute("scan_input_axes", {2})), "Axis 2 is out of range"},
      {scan(ints_attribute("scan_output_axes", {0, 0})), "\"scan_output_axes\" has 2 entries; expected 1"},
      {scan(ints_attribute("scan_input_directions", {2})), "must be 0 or 1"},
      {scan(int_attribute("num_scan_inputs", 2)), "num_scan_inputs is 2"},
  };
  const Messages inputs = {rows_input(), count_input(), condition_input(),
                           typed("list", sequence_of(unranked_type(DType::float32)))};
  for (const auto& [bad, message] : cases) {
    EXPECT_THAT(refusal_of({.inputs = inputs, .nodes = {bad}}),
                AllOf(HasSubstr("node \"y\""), HasSubstr(message)));
  }
}

TEST(BodyImport, OldScanStopsAtEachSamplesLength) {
  const Message sums =
      body("body", {"sum", "item"}, {node("Add", {"sum", "item"}, {"next"})}, {"next", "next"});
  const Model model{
      .opset = 8,
      .inputs = {typed("lengths", tensor_type(DType::int64, {fixed_axis(2)})), floats("start", {2}),
                 floats("x", {2, 3})},
      .nodes = {node("Scan", {"lengths", "start", "x"}, {"y", "sums"},
                     {sums, int_attribute("num_scan_inputs", 1), ints_attribute("directions", {1})})},
      .outputs = {untyped("y"), untyped("sums")}};
  std::vector<Values> feeds = {{{2}, {2, 3}, DType::int64}, {{2}, {0, 10}}, {{2, 3}, {1, 2, 3, 4, 5, 6}}};
  expect_results(model, feeds, {{{2}, {3, 25}}, {{2, 3}, {2, 3, 0, 16, 21, 25}}});
  feeds[0].elements[0] = 4;
  EXPECT_THAT(run_error(model, feeds), HasSubstr("negative"));
}

}  // namespace
}  // namespace firecrest::onnx_test
