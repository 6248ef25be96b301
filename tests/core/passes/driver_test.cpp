#include "core/passes/driver.h"

#include <gmock/gmock.h>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

TEST(Driver, DeadCodeIsRemoved) {
  Graph graph;
  Net n(graph);
  Variable& x = n.in({2});
  n("Neg", n("Abs", x));
  n.out(n("Relu", x));
  remove_dead_code(graph);
  EXPECT_EQ(graph.operator_count(), 1U);
}

TEST(Driver, ARuleThatGivesUpLeavesNothingBehind) {
  Graph graph;
  Net n(graph);
  n.out(n("Relu", n.in({2})));
  const Rule rules[] = {{"gives_up", [](const Operator& op, Builder& b) {
                           b.add("Neg", {&op.input(0)});
                           return no_change;
                         }}};
  EXPECT_EQ(rewrite(graph, rules), 0U);
  EXPECT_EQ(graph.operator_count(), 1U);
}

TEST(Driver, AVeryDeepGraphNeedsNoRecursion) {
  Graph graph;
  Net n(graph);
  Variable* value = &n.in({2});
  for (int i = 0; i < 10000; ++i) value = &n("Identity", n("Add", *value, n.number(1)));
  n.out(*value);
  Session session(std::move(graph), nullptr, true);
  EXPECT_EQ(session.stats().optimized_operators, 10000U);
  EXPECT_TRUE(is_close(run(session, {floats({2}, {1, 2})})[0], floats({2}, {10001, 10002})));
}

TEST(Driver, RulesThatNeverRestAreAnError) {
  Graph graph;
  Net n(graph);
  n.out(n("Relu", n.in({2})));
  const Rule rules[] = {
      {"again", [](const Operator& op, Builder& b) -> Replacement { return b.add("Relu", {&op.input(0)}); }}};
  EXPECT_THAT(error_of([&] { rewrite(graph, rules); }), testing::HasSubstr("does not come to an end"));
}

}  // namespace
}  // namespace firecrest::test
