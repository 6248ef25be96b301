#include "core/passes/fix_sizes.h"

#include <gmock/gmock.h>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

Graph sum_graph() {
  Graph graph;
  Variable& a = graph.add_input("a", {DType::float32, Dims{batch(), Dim::symbol("width"), 3}});
  Variable& b = graph.add_input("b", {DType::float32, Dims{batch(), 1, 3}});
  graph.add_input("any", {DType::float32});
  graph.add_output("sum", Builder(graph).add("Add", {&a, &b}));
  return graph;
}

std::string input_shapes(const FixedSizes& sizes) {
  const Graph fixed = fix_sizes(sum_graph(), sizes);
  return join(fixed.inputs(), " ",
              [](const Variable* input) { return input->shape() ? to_string(*input->shape()) : "any"; });
}

TEST(FixSizes, ANameFixesEveryAxisThatHasIt) {
  EXPECT_EQ(input_shapes({.dimensions = {{"batch", 4}}}), "[4, width, 3] [4, 1, 3] any");
}

TEST(FixSizes, AShapeWinsOverANameAndMayLeaveAxesOpen) {
  constexpr int64_t open = FixedSizes::unchanged;
  EXPECT_EQ(input_shapes({{{"batch", 4}}, {{"a", {1, open, open}}, {"any", {open, 2}}}}),
            "[1, width, 3] [4, 1, 3] [?, 2]");
}

TEST(FixSizes, OutputsAreInferredAgain) {
  const Graph fixed = fix_sizes(sum_graph(), {.dimensions = {{"batch", 4}, {"width", 5}}});
  EXPECT_EQ(fixed.outputs()[0].variable->type().to_string(), "float32 [4, 5, 3]");
}

TEST(FixSizes, SizesThatCannotHoldAreExplained) {
  const auto error_for = [](const FixedSizes& sizes) { return error_of([&] { input_shapes(sizes); }); };
  EXPECT_THAT(error_for({.dimensions = {{"bach", 1}}}),
              HasSubstr("no dimension \"bach\". It has \"batch\", \"width\"."));
  EXPECT_THAT(error_for({.shapes = {{"c", {1}}}}), HasSubstr("no input \"c\""));
  EXPECT_THAT(error_for({.shapes = {{"a", {1, 1}}}}), HasSubstr("cannot be given [1, 1]"));
  EXPECT_THAT(error_for({.shapes = {{"a", {1, 1, 4}}}}), HasSubstr("has shape [batch, width, 3]"));
  EXPECT_THAT(error_for({.shapes = {{"a", {2, 1, 3}}, {"b", {3, 1, 3}}}}),
              HasSubstr("does not work with these sizes"));
}

TEST(FixSizes, NamesThatAGraphLacksStayBehind) {
  FixedSizes sizes{{{"batch", 1}, {"later", 2}}, {{"a", {1, 1, 3}}, {"inner", {1}}}};
  const FixedSizes taken = sizes.take_those_of(sum_graph());
  EXPECT_THAT(taken.dimensions, testing::ElementsAre(testing::Key("batch")));
  EXPECT_THAT(taken.shapes, testing::ElementsAre(testing::Key("a")));
  EXPECT_THAT(sizes.dimensions, testing::ElementsAre(testing::Key("later")));
  EXPECT_THAT(sizes.shapes, testing::ElementsAre(testing::Key("inner")));
}

}  // namespace
}  // namespace firecrest::test
