#include "core/passes/cut.h"

#include <gmock/gmock.h>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

Variable& named(Variable& value, const char* name) {
  value.rename(name);
  return value;
}

/// y = -(joined) * b, where joined is a twice over.
Graph joined_graph() {
  Graph graph;
  Builder b(graph);
  Variable& first = graph.add_input("a", {DType::float32, Dims{batch(), Dim::symbol("width")}});
  Variable& second = graph.add_input("b", {DType::float32, Dims{1}});
  Variable& joined = named(b.add("Concat", {&first, &first}, {{"axis", 1}}), "joined");
  Variable& negated = named(b.add("Neg", {&joined}), "negated");
  graph.add_output("y", b.add("Mul", {&negated, &second}));
  return graph;
}

std::string describe_inputs(const Graph& graph) {
  return join(graph.inputs(), "; ",
              [](const Variable* input) { return concat({input->name(), " ", input->type().to_string()}); });
}

Values first_result(Graph graph, const std::vector<Tensor>& feeds) {
  Session session(std::move(graph), nullptr, true);
  return values_of(run(session, feeds)[0]);
}

TEST(Cut, InputsThatTheNewOutputsDoNotNeedGo) {
  Graph part = cut_graph(joined_graph(), {.outputs = {"negated"}});
  EXPECT_EQ(describe_inputs(part), "a float32 [batch, width]");
  EXPECT_EQ(part.outputs()[0].name, "negated");
  EXPECT_EQ(first_result(std::move(part), {floats({1, 1}, {3})}), (Values{-3, -3}));
}

TEST(Cut, AnInnerValueTakesSizesThatItsProducerNeverGave) {
  Graph part = cut_graph(joined_graph(), {.inputs = {"joined"}});
  EXPECT_EQ(describe_inputs(part), "joined float32 [batch, joined_1]; b float32 [1]");
  EXPECT_EQ(first_result(std::move(part), {floats({1, 3}, {1, 2, 3}), floats({1}, {2})}),
            (Values{-2, -4, -6}));
}

TEST(Cut, AnInputOfTheOriginalMayBeNamed) {
  EXPECT_EQ(describe_inputs(cut_graph(joined_graph(), {.inputs = {"b"}})),
            "b float32 [1]; a float32 [batch, width]");
}

TEST(Cut, ContentsThatInferenceKnewAreForgotten) {
  Graph graph;
  Net net(graph);
  net.out(net("Neg", named(net("Shape", net.in({2, 3})), "sizes")));
  EXPECT_EQ(first_result(cut_graph(graph, {.inputs = {"sizes"}}), {int64s({7, 8})}), (Values{-7, -8}));
}

TEST(Cut, AnInputStaysWhereOnlyItsFoldedSizeIsNeeded) {
  Graph graph;
  Net net(graph);
  net.out(net("Shape", net.in({batch(), 3})));
  net.out(net("Neg", net.in({1})));
  optimize_graph(graph);
  EXPECT_EQ(first_result(cut_graph(graph, {.outputs = {"y0"}}), {net.random.tensor({5, 3})}), (Values{5, 3}));
}

TEST(Cut, MistakenNamesAreExplained) {
  const auto error_for = [](const Cut& cut) { return error_of([&] { cut_graph(joined_graph(), cut); }); };
  EXPECT_THAT(error_for({.outputs = {"negatd"}}), HasSubstr("no value \"negatd\". It has \"negated\", "));
  EXPECT_THAT(error_for({.outputs = {"y", "y"}}), HasSubstr("\"y\" is named twice"));
  EXPECT_THAT(error_for({.inputs = {"negated", "joined"}}), HasSubstr("No output depends on \"joined\""));
}

TEST(Cut, OnlyTheNearestOfManyNamesAreSuggested) {
  Graph graph;
  Net net(graph);
  Variable* value = &net.in({1});
  for (int layer = 0; layer < 50; ++layer) {
    value = &net("Neg", *value);
    value->rename(concat({"/encoder/layer.", layer, "/output"}));
  }
  const std::string message = error_of([&] { cut_graph(graph, {.outputs = {"layer.37"}}); });
  EXPECT_THAT(message, HasSubstr("The nearest are \"/encoder/layer.37/output\", "));
  EXPECT_LT(message.size(), 250);
}

}  // namespace
}  // namespace firecrest::test
