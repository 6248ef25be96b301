#include <gmock/gmock.h>

#include "core/ops/registry.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct GraphTest : testing::Test {
  Graph graph;
  Builder b{graph, "here"};
  Variable& x = input(graph, {Dim::symbol("batch"), 3});

  std::string refusal(std::string_view type, const std::vector<Variable*>& inputs,
                      const Attributes& attributes = {}) {
    std::string message = error_of([&] { b.add(type, inputs, attributes); });
    EXPECT_EQ(graph.operator_count(), 0U);
    EXPECT_TRUE(x.users().empty());
    return message;
  }
};

TEST_F(GraphTest, TheDescriptorRefusesWrongInputs) {
  Variable& integers = input(graph, {3}, DType::int64);
  EXPECT_EQ(refusal("Add", {&x}), R"(Add node "here": Input "B" is missing.)");
  EXPECT_THAT(refusal("Relu", {&x, &x}), HasSubstr("It has 2 inputs; expected at most 1."));
  EXPECT_THAT(refusal("Add", {&x, &integers}),
              HasSubstr(R"(Input "B" is int64; expected float32, like "A".)"));
  EXPECT_THAT(refusal("Max", {&x, &integers}), HasSubstr("is int64; expected float32"));
  EXPECT_THAT(refusal("Not", {&x}), HasSubstr(R"(Input "X" is float32; expected bool.)"));
  EXPECT_THAT(refusal("Gemm", {&x, &input(graph, {3})}), HasSubstr("expected a rank of 2."));
  EXPECT_THAT(refusal("Add", {&x, &input(graph, {4})}), HasSubstr("[batch, 3] and [4] cannot be broadcast"));
}

TEST_F(GraphTest, TheDescriptorRefusesWrongAttributes) {
  EXPECT_THAT(refusal("Relu", {&x}, {{"alpha", 1.0F}}), HasSubstr(R"("alpha" is not one of Relu's)"));
  EXPECT_THAT(refusal("Elu", {&x}, {{"alpha", int64_t{1}}}), HasSubstr(R"("alpha" is int; expected float)"));
  EXPECT_THAT(refusal("Gelu", {&x}, {{"approximate", "fast"}}), HasSubstr("expected one of none, tanh"));
  EXPECT_THAT(refusal("Cast", {&x}), HasSubstr(R"("to" is missing)"));
}

TEST_F(GraphTest, DefaultsAreFilledIn) {
  EXPECT_EQ(b.add("LeakyRelu", {&x}).producer()->attributes().real("alpha"), 0.01F);
}

TEST_F(GraphTest, InputNamesAreUnique) {
  EXPECT_THAT(error_of([&] { graph.add_input("x0", x.type()); }), HasSubstr(R"(Two inputs are named "x0")"));
}

TEST_F(GraphTest, ReplacingMovesUsersAndOutputsAndPruningFollowsProducers) {
  Variable& old = b.add("Relu", {&b.add("Neg", {&x})});
  Variable& square = b.add("Mul", {&old, &old});
  graph.add_output("square", square);
  graph.add_output("old", old);
  Variable& fresh = b.add("Abs", {&x});
  graph.replace_all_uses(old, fresh);
  graph.prune(*old.producer());
  EXPECT_THAT(square.producer()->inputs(), ElementsAre(&fresh, &fresh));
  EXPECT_EQ(graph.outputs()[1].variable, &fresh);
  EXPECT_THAT(graph.sorted_operators(), ElementsAre(fresh.producer(), square.producer()));
  verify(graph);
}

TEST_F(GraphTest, AReplacementOfAnotherTypeIsRefused) {
  graph.add_output("y", x);
  for (Variable* other : {&input(graph, {3}), &input(graph, {2, 4}), &input(graph, {2, 3}, DType::int32)}) {
    EXPECT_THAT(error_of([&] { graph.replace_all_uses(x, *other); }), HasSubstr("cannot replace it"));
  }
  EXPECT_EQ(graph.outputs()[0].variable, &x);
}

TEST_F(GraphTest, AReplacementThatDependsOnTheOldValueIsRefused) {
  Variable& first = b.add("Neg", {&x});
  Variable* last = &first;
  for (int depth = 0; depth < 200; ++depth) last = &b.add("Abs", {last});
  graph.add_output("y", *last);
  EXPECT_THAT(error_of([&] { graph.replace_all_uses(first, *last); }), HasSubstr("would have a cycle"));
  EXPECT_THAT(error_of([&] { graph.replace_all_uses(x, first); }), HasSubstr("would have a cycle"));
  graph.replace_all_uses(*last, first);
  verify(graph);
}

TEST(Registry, EveryOperatorIsDescribedAndCanRun) {
  for (const OpDef& def : all_operators()) {
    EXPECT_EQ(&operator_named(def.type), &def) << def.name << " is defined twice";
    EXPECT_TRUE(def.description.ends_with('.')) << def.name;
    EXPECT_TRUE(def.infer_shapes) << def.name;
    const bool is_the_runtimes =
        def.name == "Sizes" ||
        std::ranges::count(def.attributes, AttributeKind::graph, &AttributeDef::kind) > 0;
    EXPECT_TRUE(def.is_view || def.reference_kernel || def.decomposition || is_the_runtimes) << def.name;
  }
}

}  // namespace
}  // namespace firecrest::test
