#include "core/plan/plan.h"

#include <gmock/gmock.h>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

size_t slot_of(const Plan& plan, const Variable& value) { return plan.slots[plan.root_of(value).id()]; }

TEST(Plan, AnElementwiseChainWorksInPlaceButNeverInTheFeed) {
  Graph graph;
  Builder b(graph);
  Variable& x = input(graph, {Dim::symbol("n"), 4});
  Variable& first = b.add("Neg", {&x});
  Variable& last = b.add("Exp", {&b.reshape(b.add("Mul", {&first, &first}), {-1})});
  graph.add_output("y", last);
  const Plan plan = make_plan(graph);
  EXPECT_NE(slot_of(plan, first), slot_of(plan, x));
  EXPECT_EQ(slot_of(plan, last), slot_of(plan, first));
}

TEST(Plan, AValueThatAViewStillNeedsIsNotOverwritten) {
  Graph graph;
  Builder b(graph);
  Variable& value = b.add("Neg", {&input(graph, {2, 2})});
  Variable& result = b.add("Exp", {&value});
  graph.add_output("view", b.reshape(value, {4}));
  graph.add_output("result", result);
  const Plan plan = make_plan(graph);
  EXPECT_NE(slot_of(plan, result), slot_of(plan, value));
}

TEST(Plan, ALongChainTakesTurnsInTwoSlots) {
  Graph graph;
  Variable* value = &input(graph, {8, 8});
  for (int i = 0; i < 10; ++i) value = &Builder(graph).add("Transpose", {value});
  graph.add_output("y", *value);
  Session session(std::move(graph), nullptr, false);
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(session.stats().working_bytes, 3U * 256);
    EXPECT_EQ(session.stats().unplanned_bytes, 11U * 256);
    run(session, {Random().tensor({8, 8})});
  }
}

TEST(Plan, AFusedOperatorIsAStepEvenOnShapeValues) {
  Graph graph;
  Builder b(graph);
  Variable& sizes =
      b.add("Cast", {&b.add("Shape", {&input(graph, {Dim::symbol("n")})})}, {{"to", int64_t{1}}});
  graph.add_output("y", b.add("Linear", {&sizes, &b.constant(Constant(floats({1, 2}, {1, 2})))}));
  const Plan plan = make_plan(graph);
  EXPECT_EQ(plan.order[1].role, Role::shape_arithmetic);
  EXPECT_EQ(plan.order[2].role, Role::step);
}

}  // namespace
}  // namespace firecrest::test
