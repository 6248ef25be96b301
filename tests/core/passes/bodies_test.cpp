#include "core/graph/copy.h"
#include "core/passes/pipeline.h"
#include "core/shape/shape.h"
#include "tests/core/onnx/flow_models.h"

namespace firecrest::onnx_test {
namespace {

const Values pair{{1, 2}, {1, -2}};

/// The operators in order, each followed by its bodies as "(inputs: operators :outputs)".
std::string outline(const Graph& graph) {
  return join(graph.sorted_operators(), " ", [](const Operator* op) {
    return std::string(op->type()) + join(op->bodies(), "", [](const Graph* inner) {
             return concat(
                 {"(", inner->inputs().size(), ":", outline(*inner), ":", inner->outputs().size(), ")"});
           });
  });
}

std::string optimized(const Model& model) {
  Graph graph = import_model(model);
  optimize_graph(graph);
  verify(graph);
  return outline(graph);
}

Branch applying(const char* op_type, const Strings& inputs) {
  return {{node(op_type, inputs, {"t"})}, {"t"}};
}

TEST(Bodies, ABranchThatIsAlwaysTakenIsInlined) {
  const Model model{
      .inputs = {floats("x", {1, 2})},
      .initializers = {int64_tensor("one", {}, {1}), int64_tensor("axes", {1}, {1})},
      .nodes = {node("Size", {"x"}, {"size"}), node("Equal", {"size", "one"}, {"c"}),
                if_node("c", {"y"}, applying("Squeeze", {"x", "axes"}), applying("Relu", {"x"}))}};
  EXPECT_EQ(optimized(model), "Relu");
  expect_results(model, {pair}, {{{1, 2}, {1, 0}}});
}

TEST(Bodies, ALargeInlinedBranchMayTakeManyRewrites) {
  Branch chain{{}, {"x"}};
  for (int index = 0; index < 2000; ++index) {
    chain.nodes.push_back(node("Identity", chain.outputs, {concat({"t", index})}));
    chain.outputs = {concat({"t", index})};
  }
  EXPECT_EQ(optimized({.inputs = {rows_input()},
                       .initializers = {truth_tensor("c", true)},
                       .nodes = {if_node("c", {"y"}, chain, {{}, {"x"}})}}),
            "");
}

TEST(Bodies, AFoldedCaptureMovesInAndDecidesAnInnerIf) {
  const Message trip = body(
      "body", {"i", "go", "v"},
      {if_node("c", {"next"}, applying("Add", {"v", "minus"}), applying("Relu", {"v"}))}, {"go", "next"});
  const Model model{.inputs = {rows_input(), count_input()},
                    .initializers = {float_tensor("w", {2}, {1, 2}), truth_tensor("no", false)},
                    .nodes = {node("Neg", {"w"}, {"minus"}), node("Not", {"no"}, {"c"}),
                              node("Loop", {"n", "", "x"}, {"y"}, {trip})}};
  EXPECT_EQ(optimized(model), "Loop(3:Add:2)");
  expect_results(model, {pair, count(2)}, {{{1, 2}, {-1, -6}}});
}

TEST(Bodies, FixedSizesReachABodyUnlessATripChangesThem) {
  const Message trip = body(
      "body", {"i", "go", "same", "growing"},
      {node("Neg", {"same"}, {"a"}), node("Concat", {"growing", "same"}, {"b"}, {int_attribute("axis", 0)})},
      {"go", "a", "b"});
  const Graph open = import_model({.inputs = {rows_input(), count_input()},
                                   .nodes = {node("Loop", {"n", "", "x", "x"}, {"", "y"}, {trip})}});
  Graph fixed =
      copy_graph(open, std::vector<ValueType>{{DType::float32, Dims{5, 2}}, open.inputs()[1]->type()});
  optimize_graph(fixed);
  const auto inputs = fixed.outputs()[0].variable->producer()->bodies()[0]->inputs();
  EXPECT_EQ(to_string(*inputs[2]->shape()), "[5, 2]");
  EXPECT_EQ(to_string(*inputs[3]->shape()), "[?, 2]");
}

TEST(Bodies, UnreadResultsGoWithWhatOnlyTheyNeed) {
  const Branch both{{node("Exp", {"costly"}, {"a"}), node("Neg", {"x"}, {"b"})}, {"a", "b"}};
  const Model model{
      .inputs = {rows_input(), condition_input()},
      .nodes = {node("Tanh", {"x"}, {"costly"}), if_node("c", {"unread", "y"}, both, {{}, {"costly", "x"}})}};
  EXPECT_EQ(optimized(model), "If(1:Neg:1)(1::1)");
  expect_results(model, {pair, truth(true)}, {{{1, 2}, {-1, 2}}});
}

TEST(Bodies, AScanKeepsTheAxesOfTheStacksThatStay) {
  const Message scan = node("Scan", {"x"}, {"unread", "y"},
                            {body("body", {"row"}, {node("Neg", {"row"}, {"t"})}, {"t", "row"}),
                             int_attribute("num_scan_inputs", 1), ints_attribute("scan_output_axes", {0, 1}),
                             ints_attribute("scan_output_directions", {0, 1})});
  const Model model{.inputs = {rows_input()}, .nodes = {scan}};
  EXPECT_EQ(optimized(model), "Scan(1::1)");
  expect_results(model, {{{2, 2}, {1, 2, 3, 4}}}, {{{2, 2}, {3, 1, 4, 2}}});
}

TEST(Bodies, ACaptureStaysForItsSizesAlone) {
  const Model model{.inputs = {rows_input(), condition_input(), floats("fixed", {1, 2})},
                    .nodes = {if_node("c", {"y"}, applying("Shape", {"x"}), applying("Shape", {"fixed"}))}};
  EXPECT_EQ(optimized(model), "If(1:Sizes:1)(1::1)");
  expect_results(model, {{{2, 2}, {1, 2, 3, 4}}, truth(true), pair}, {{{2}, {2, 2}, DType::int64}});
}

TEST(Bodies, AFoldThatFailsInABodyFailsOnlyTheRunsThatReachIt) {
  // The index is a constant from the start, or becomes one.
  for (const char* index : {"far", "folded"}) {
    const Model model{
        .inputs = {condition_input()},
        .initializers = {float_tensor("w", {2}, {1, 2}), int64_tensor("far", {1}, {7})},
        .nodes = {node("Neg", {"far"}, {"folded"}),
                  if_node("c", {"y"}, applying("Gather", {"w", index}), applying("Neg", {"w"}))}};
    expect_results(model, {truth(false)}, {{{2}, {-1, -2}}});
    EXPECT_THAT(run_error(model, {truth(true)}), HasSubstr("Gather node \"t\""));
  }
}

TEST(Bodies, PatternsAreFusedInsideBodies) {
  const Branch layer{{node("MatMul", {"x", "w"}, {"product"}), node("Relu", {"product"}, {"t"})}, {"t"}};
  const Model model{.inputs = {rows_input(), condition_input()},
                    .initializers = {float_tensor("w", {2, 2}, {1, 2, 3, 0})},
                    .nodes = {if_node("c", {"y"}, layer, {{}, {"x"}})}};
  EXPECT_EQ(optimized(model), "If(1:Linear:1)(1::1)");
  expect_results(model, {pair, truth(true)}, {{{1, 2}, {0, 2}}});
}

}  // namespace
}  // namespace firecrest::onnx_test
