#include <gmock/gmock.h>

#include "core/ops/registry.h"
#include "tests/support/harness.h"
#include "tests/support/plan_checker.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

class Alias : public testing::Test {
 protected:
  Variable& op(std::string_view type, std::vector<Variable*> inputs) {
    return b.add(type, std::move(inputs));
  }
  void out(Variable& value) { graph.add_output(concat({"y", value.id()}), value); }
  void make(AliasMode mode = AliasMode::full) {
    plan = make_plan(graph, mode);
    EXPECT_TRUE(is_safe(graph, plan));
  }
  auto step(const Variable& result) {
    return std::ranges::find(plan.order, result.producer(), &PlannedOperator::op);
  }
  const Variable* victim(const Variable& result) { return step(result)->destroyed; }
  std::string complaint() const { return is_safe(graph, plan).message(); }
  void give_slot(const Variable& to, const Variable& of) { plan.slots[to.id()] = plan.slots[of.id()]; }

  Graph graph;
  Builder b{graph};
  Variable& x = input(graph, {16, 16});
  /// A step's result, which others may destroy.
  Variable& a = op("Transpose", {&x});
  Plan plan;
};

TEST_F(Alias, ReaderOfAViewRunsBeforeTheDestroyer) {
  Variable& relu = op("Relu", {&a});
  Variable& sum = op("ReduceSum", {&b.reshape(b.reshape(a, {256}), {4, 64})});
  out(relu);
  out(sum);
  make();
  EXPECT_EQ(victim(relu), &a);
  EXPECT_LT(step(sum), step(relu));
}

TEST_F(Alias, TheFastModeMovesNoReader) {
  Variable& relu = op("Relu", {&a});
  Variable& only_reader = op("Exp", {&relu});
  out(only_reader);
  out(op("ReduceSum", {&a}));
  make(AliasMode::fast);
  EXPECT_EQ(victim(relu), nullptr);
  EXPECT_EQ(victim(only_reader), &relu);
}

TEST_F(Alias, DestroyingAViewDestroysItsRoot) {
  Variable& relu = op("Relu", {&b.reshape(a, {256})});
  out(relu);
  make();
  EXPECT_EQ(victim(relu), &a);
}

TEST_F(Alias, ARootHasOneDestroyer) {
  Variable& relu = op("Relu", {&a});
  Variable& exp = op("Exp", {&b.reshape(a, {256})});
  out(relu);
  out(exp);
  make();
  EXPECT_EQ(victim(relu), nullptr);
  EXPECT_EQ(victim(exp), &a);
}

TEST_F(Alias, FeedsConstantsAndOutputsAreIndestructible) {
  Variable& weights = b.constant(Constant(Random().tensor({16, 16})));
  out(b.reshape(a, {256}));
  std::vector<Variable*> results;
  for (Variable* value : {&x, &weights, &a})
    out(*results.emplace_back(&op("Relu", {&op("Identity", {value})})));
  make();
  for (const Variable* result : results) EXPECT_EQ(victim(*result), nullptr);
}

TEST_F(Alias, AReaderThatNeedsTheDestroyersResultPreventsDestruction) {
  Variable& relu = op("Relu", {&a});
  out(op("MatMul", {&op("Transpose", {&relu}), &a}));
  make();
  EXPECT_EQ(victim(relu), nullptr);
}

// Each destroyer is harmless alone. Together, each would have to wait for a reader of the other's result.
TEST_F(Alias, ACycleThroughAnotherDestroyersOrderingsIsFound) {
  Variable& c = op("MatMul", {&x, &x});
  Variable& from_a = op("Relu", {&a});
  Variable& from_c = op("Relu", {&c});
  for (Variable* value : {&from_a, &from_c, &op("MatMul", {&from_a, &c}), &op("MatMul", {&from_c, &a})})
    out(*value);
  make();
  EXPECT_NE(victim(from_a) == nullptr, victim(from_c) == nullptr);
}

TEST_F(Alias, ReadingOnlyTheShapeDoesNotHoldADestroyerBack) {
  Variable& relu = op("Relu", {&a});
  out(op("Reshape", {&relu, &op("Shape", {&a})}));
  make(AliasMode::fast);
  EXPECT_EQ(victim(relu), &a);
}

TEST_F(Alias, SharedInputsAreDestroyedOnlyAsFarAsTheOperatorTolerates) {
  for (const Sharing sharing : {Sharing::none, Sharing::same_value, Sharing::overlap}) {
    OpDef def("Pair", "For this test.");
    def.input("A", DType::float32).destroyable().input("B", Like{"A"}).output("C", Like{"A"});
    def.infer(operator_named("Identity").infer_shapes).tolerates(sharing, "A", "B");
    Graph pairs;
    Builder builder(pairs);
    Variable& feed = input(pairs, {16, 16});
    for (const bool is_same : {true, false}) {
      Variable& value = builder.add("Neg", {&feed});
      Variable& result =
          pairs.add_operator(def, {&value, is_same ? &value : &builder.reshape(value, {256})}).output();
      pairs.add_output(concat({is_same}), result);
      plan = make_plan(pairs);
      EXPECT_TRUE(is_safe(pairs, plan));
      EXPECT_EQ(victim(result) != nullptr, sharing >= (is_same ? Sharing::same_value : Sharing::overlap));
    }
  }
}

TEST_F(Alias, AnOperandThatIsBroadcastOrOfAnotherDtypeIsNotDestroyed) {
  Variable& sum = op("Add", {&b.add("ReduceMax", {&a, &b.ints({0})}), &x});
  Variable& test = op("IsNaN", {&op("Neg", {&x})});
  out(sum);
  out(test);
  make();
  EXPECT_EQ(victim(sum), nullptr);
  EXPECT_EQ(victim(test), nullptr);
}

TEST_F(Alias, AReaderIsNotMovedWhereThatTakesMoreMemory) {
  const auto grown = [&](Variable& value) -> Variable& {
    return op("Expand", {&value, &b.ints({64, 16, 16})});
  };
  Variable& relu = op("Relu", {&a});
  Variable& total = op("ReduceSum", {&grown(relu)});
  out(op("ReduceSum", {&op("Mul", {&total, &grown(a)})}));
  make();
  EXPECT_EQ(victim(relu), nullptr);
}

TEST_F(Alias, TheCheckerFindsAnOverwrittenValue) {
  Variable& relu = op("Relu", {&a});
  out(op("MatMul", {&relu, &a}));
  make();
  give_slot(relu, a);
  EXPECT_THAT(complaint(), HasSubstr("MatMul node reads value 1"));
}

TEST_F(Alias, TheCheckerFindsAStepThatCannotWorkInPlace) {
  Variable& again = op("Transpose", {&a});
  out(again);
  make();
  give_slot(again, a);
  EXPECT_THAT(complaint(), HasSubstr("overwrites an input that it still reads"));
  give_slot(again, x);
  EXPECT_THAT(complaint(), HasSubstr("overwrites a feed"));
}

TEST_F(Alias, TheCheckerFindsAnOverwrittenOutputAndAWrongOrder) {
  Variable& relu = op("Relu", {&a});
  out(a);
  out(relu);
  make();
  give_slot(relu, a);
  EXPECT_THAT(complaint(), HasSubstr("The caller reads"));
  std::ranges::reverse(plan.order);
  EXPECT_THAT(complaint(), HasSubstr("comes before"));
}

}  // namespace
}  // namespace firecrest::test
