#include "core/graph/edit.h"

#include <gmock/gmock.h>

#include "core/ops/registry.h"
#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string label(const Variable* value) { return value ? concat({value->id()}) : "-"; }

/// Everything about a graph that an edit can change.
std::string dump(const Graph& graph) {
  std::string text = concat({graph.operator_count(), " on ", join(graph.inputs(), " ", label), "\n"});
  for (const Operator* op : graph.sorted_operators()) {
    text += concat({op->type(), " ", join(op->inputs(), " ", label), " ->"});
    for (const Variable* output : op->outputs()) {
      if (output)
        text += concat({" ", label(output), output->type().to_string(), " read ", output->users().size()});
    }
    text += '\n';
  }
  for (const GraphOutput& output : graph.outputs())
    text += concat({output.name, "=", label(output.variable)});
  return text;
}

class Log : public GraphListener {
 public:
  using GraphListener::GraphListener;
  void on_import(Operator& op) override { events.push_back(concat({"import ", op.type()})); }
  void on_prune(Operator& op) override { events.push_back(concat({"prune ", op.type()})); }
  void on_change_input(Operator& op, size_t input, Variable* old, Variable* now) override {
    events.push_back(concat({op.type(), " ", input, ": ", label(old), " to ", label(now)}));
  }
  void on_change_graph_output(size_t output, Variable& old, Variable& now) override {
    events.push_back(concat({"output ", output, ": ", label(&old), " to ", label(&now)}));
  }

  std::vector<std::string> events;
};

/// y = Clip(Neg(x)), with the values numbered 0, 1 and 2.
class EditTest : public testing::Test {
 protected:
  EditTest() { graph.add_output("y", y); }

  void apply(const std::function<void(Edit&)>& changes) {
    Edit edit(graph);
    changes(edit);
    edit.commit();
    verify(graph);
  }

  /// The message. The test fails if the graph has changed.
  std::string refusal(const std::function<void(Edit&)>& changes) {
    const std::string before = dump(graph);
    std::string message = error_of([&] { apply(changes); });
    EXPECT_EQ(dump(graph), before);
    verify(graph);
    return message;
  }

  Values result() {
    Session session(std::move(graph), nullptr, false);
    return values_of(run(session, {floats({1, 3}, {1, -2, 3})})[0]);
  }

  Graph graph;
  Builder b{graph};
  Variable& x = input(graph, {1, 3});
  Variable& negated = b.add("Neg", {&x});
  Variable& y = b.add("Clip", {&negated});
  Operator& neg = *negated.producer();
  Operator& clip = *y.producer();
};

TEST_F(EditTest, AnOptionalInputCanBeAppendedAndRemoved) {
  apply([&](Edit& edit) { edit.append_input(clip, "max", b.scalar(1, DType::float32)); });
  apply([&](Edit& edit) { edit.append_input(clip, "min", b.scalar(-2, DType::float32)); });
  apply([&](Edit& edit) { edit.remove_input(clip, 2); });
  EXPECT_THAT(result(), ElementsAre(-1, 2, -2));
}

TEST_F(EditTest, AVariadicInputGrowsAndShrinksAndShapesFollowDownstream) {
  Operator& joined = *b.add("Concat", {&x}, {{"axis", int64_t{1}}}).producer();
  apply([&](Edit& edit) {
    edit.replace_input(clip, 0, joined.output());
    edit.append_input(joined, "inputs", negated);
    edit.append_input(joined, "inputs", x);
  });
  EXPECT_EQ(y.shape(), (Dims{1, 9}));
  apply([&](Edit& edit) { edit.remove_input(joined, 0); });
  EXPECT_THAT(result(), ElementsAre(-1, 2, -3, 1, -2, 3));
}

TEST_F(EditTest, ADuplicateOrUnknownInputNameIsRefused) {
  EXPECT_THAT(refusal([&](Edit& edit) { edit.append_input(neg, "X", x); }),
              HasSubstr(R"(already has an input named "X")"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.append_input(neg, "W", x); }),
              HasSubstr(R"(no input named "W")"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.remove_input(clip, 1); }), HasSubstr("has no input 1"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.remove_input(neg, 0); }), HasSubstr(R"("X" is missing)"));
}

TEST_F(EditTest, ASecondProducerIsRefused) {
  for (Variable* value : {&negated, &x, &b.scalar(1, DType::float32)}) {
    EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_output(clip, 0, *value); }),
                HasSubstr("a second producer"));
  }
}

TEST_F(EditTest, AReplacementOfAnotherRankShapeOrOrderIsRefused) {
  for (Variable* other : {&input(graph, {3}), &input(graph, {1, 4})}) {
    EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_input(neg, 0, *other); }),
                HasSubstr("cannot replace it"));
    EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_all_uses(x, *other); }),
                HasSubstr("cannot replace it"));
  }
  ValueType type{DType::float32, Dims{1, 3, 3}, {}, AxisOrder::channels_first};
  Operator& abs = *b.add("Abs", {&graph.add_input("first", type)}).producer();
  type.order = AxisOrder::channels_last;
  Variable& last = graph.add_input("last", type);
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_input(abs, 0, last); }),
              HasSubstr("another axis order"));
}

TEST_F(EditTest, AnUncheckedReplacementMustStillSuitWhatIsDownstream) {
  Variable& wider = input(graph, {1, 4});
  Variable& sum = b.add("Add", {&y, &x});
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_input(neg, 0, wider, Replacing::any_type); }),
              HasSubstr("Add node"));
  apply([&](Edit& edit) { edit.replace_all_uses(x, wider, Replacing::any_type); });
  EXPECT_EQ(sum.shape(), (Dims{1, 4}));
}

TEST_F(EditTest, ACycleIsRefused) {
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_input(neg, 0, y); }), HasSubstr("cycle"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_input(neg, 0, negated); }), HasSubstr("cycle"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_all_uses(negated, b.add("Abs", {&negated})); }),
              HasSubstr("cycle"));
}

TEST_F(EditTest, AnOperatorIsInsertedByHandingOnAnOutput) {
  apply([&](Edit& edit) {
    Variable& between = edit.add_variable("between", negated.type());
    edit.replace_output(neg, 0, between);
    edit.replace_output(*b.add("Abs", {&between}).producer(), 0, negated);
  });
  EXPECT_THAT(result(), ElementsAre(1, 2, 3));
}

TEST_F(EditTest, AnOptionalOutputCanBeAppendedAndRemoved) {
  Operator& norm = *b.add("LayerNormalization", {&x, &x}).producer();
  apply([&](Edit& edit) {
    Variable& mean = edit.add_variable("mean", {});
    edit.append_output(norm, "Mean", mean);
    edit.add_graph_output("mean", mean);
  });
  EXPECT_EQ(graph.outputs()[1].variable->shape(), (Dims{1, 1}));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.remove_output(norm, 1); }),
              HasSubstr(R"(Nothing would produce "mean")"));
  apply([&](Edit& edit) {
    edit.remove_output(norm, 1);
    edit.remove_graph_output("mean");
  });
  EXPECT_EQ(norm.outputs().size(), 1U);
}

TEST_F(EditTest, WhatADetachedOperatorProducedMustNotBeRead) {
  EXPECT_THAT(refusal([&](Edit& edit) { edit.detach(neg); }), HasSubstr("which Clip node reads"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.remove_graph_input(x); }), HasSubstr("which Neg node reads"));
  apply([&](Edit& edit) {
    edit.detach(neg);
    edit.replace_all_uses(negated, x);
  });
  EXPECT_THAT(refusal([&](Edit& edit) { edit.detach(neg); }), HasSubstr("has been removed"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_input(clip, 0, negated); }),
              HasSubstr("Nothing would produce"));
  EXPECT_THAT(result(), ElementsAre(1, -2, 3));
}

TEST_F(EditTest, AReplacedOperatorHandsOverItsVariables) {
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_operator(neg, operator_named("Transpose")); }),
              HasSubstr("cannot replace it"));
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_operator(neg, operator_named("Add")); }),
              HasSubstr("is missing"));
  apply([&](Edit& edit) { edit.replace_operator(neg, operator_named("LeakyRelu"), {{"alpha", 0.5F}}); });
  EXPECT_TRUE(negated.producer_if("LeakyRelu"));
  EXPECT_THAT(result(), ElementsAre(1, -1, 3));
}

TEST_F(EditTest, ACopyHasTheSameInputsAndItsOwnOutputs) {
  apply([&](Edit& edit) { edit.replace_input(edit.copy_operator(neg), 0, y); });
  EXPECT_THAT(neg.inputs(), ElementsAre(&x));
  EXPECT_TRUE(y.users()[0].op->is("Neg"));
  EXPECT_NE(&y.users()[0].op->output(), &negated);
}

TEST_F(EditTest, ValuesOfAnotherGraphAreRefused) {
  Graph other;
  Variable& foreign = input(other, {1, 3});
  EXPECT_THAT(refusal([&](Edit& edit) { edit.replace_input(neg, 0, foreign); }),
              HasSubstr("not a value of this graph"));
  EXPECT_THAT(error_of([&] { b.add("Abs", {&foreign}); }), HasSubstr("not a value of this graph"));
}

TEST_F(EditTest, ListenersHearOfCommittedChangesOnly) {
  Log log(graph);
  refusal([&](Edit& edit) { edit.replace_input(neg, 0, y); });
  EXPECT_THAT(log.events, ElementsAre());
  apply([&](Edit& edit) {
    edit.replace_operator(neg, operator_named("Abs"));
    edit.replace_input(clip, 0, x);
    edit.replace_all_uses(y, negated);
  });
  EXPECT_THAT(log.events, ElementsAre("import Abs", "prune Neg", "Clip 0: 1 to 0", "output 0: 2 to 1"));
}

TEST_F(EditTest, ListenersHearOfRewritesUntilTheyAreGone) {
  Log staying(graph);
  {
    const Log leaving(graph);
  }
  graph.replace_all_uses(negated, b.add("Abs", {&x}));
  graph.prune(neg);
  EXPECT_THAT(staying.events, ElementsAre("import Abs", "Clip 0: 1 to 3", "prune Neg"));
}

TEST_F(EditTest, ReplacingSeveralOutputsIsAllOrNothing) {
  Operator& split = graph.add_operator(operator_named("Split"), {&x, &b.ints({1, 2})}, {{"axis", int64_t{1}}},
                                       {true, true});
  graph.add_output("left", split.output(0));
  Variable* const replacements[] = {&input(graph, {1, 1}), &x};
  EXPECT_THAT(refusal([&](Edit&) { graph.replace_outputs(split, replacements); }),
              HasSubstr("cannot replace it"));
}

TEST(Edit, RandomEditsLeaveAValidGraphOrTheOldOne) {
  int committed = 0;
  int refused = 0;
  for (uint32_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    Graph graph;
    std::vector<Variable*> values = {&input(graph, {2, 3})};
    std::vector<Operator*> ops;
    const auto value = [&]() -> Variable& { return *values[random.integer(0, std::ssize(values) - 1)]; };
    const auto op = [&]() -> Operator& { return *ops[random.integer(0, std::ssize(ops) - 1)]; };
    const auto add = [&] {
      values.push_back(&Builder(graph).add("Sum", {&value(), &value()}));
      ops.push_back(values.back()->producer());
    };
    for (int count = 0; count < 6; ++count) add();
    graph.add_output("y", *values.back());
    const std::function<void(Edit&)> changes[] = {
        [&](Edit&) { add(); },
        [&](Edit& edit) { edit.append_input(op(), "data", value()); },
        [&](Edit& edit) { edit.remove_input(op(), 0); },
        [&](Edit& edit) { edit.replace_input(op(), 0, value()); },
        [&](Edit& edit) { edit.replace_output(op(), 0, value()); },
        [&](Edit& edit) { edit.remove_output(op(), 0); },
        [&](Edit& edit) { edit.detach(op()); },
        [&](Edit& edit) { ops.push_back(&edit.copy_operator(op())); },
        [&](Edit& edit) { ops.push_back(&edit.replace_operator(op(), operator_named("Sum"))); },
        [&](Edit& edit) { edit.replace_all_uses(value(), value()); },
    };
    for (int turn = 0; turn < 5; ++turn) {
      const std::string before = dump(graph);
      const std::string outcome = error_of([&] {
        Edit edit(graph);
        for (int64_t count = random.integer(1, 3); count > 0; --count) changes[random.integer(0, 9)](edit);
        edit.commit();
      });
      ++(outcome == "no error" ? committed : refused);
      ASSERT_TRUE(outcome == "no error" || dump(graph) == before) << "seed " << seed << ": " << outcome;
      ASSERT_EQ(error_of([&] { verify(graph); }), "no error") << "seed " << seed;
      ASSERT_EQ(graph.sorted_operators().size(), graph.operator_count()) << "seed " << seed;
    }
  }
  EXPECT_GT(committed, 300);
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace firecrest::test
