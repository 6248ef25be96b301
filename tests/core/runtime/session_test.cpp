#include <gmock/gmock.h>

#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Sum is a + b and exp is Exp(Neg(sum)), for two inputs of shape [batch, 2].
Graph two_outputs() {
  Graph graph;
  Builder b(graph, "node");
  Variable& a = input(graph, {Dim::symbol("batch"), 2});
  Variable& sum = b.add("Add", {&a, &input(graph, {Dim::symbol("batch"), 2})});
  graph.add_output("sum", sum, {DType::float32, Dims{Dim::symbol("rows"), 7}});
  graph.add_output("exp", b.add("Exp", {&b.add("Neg", {&sum})}));
  return graph;
}

Tensor ones(int64_t rows) { return floats({rows, 2}, Values(rows * 2, 1)); }

void feed_ones(Session& session) {
  for (const size_t index : {0, 1}) write_from(Values{1, 1}, session.feed(index, DType::float32, Ints{1, 2}));
}

TEST(Session, OneLoadServesAnyShape) {
  Session session(two_outputs(), nullptr, true);
  for (const int64_t rows : {1, 50, 0, 3}) {
    EXPECT_TRUE(is_close(run(session, {ones(rows), ones(rows)})[0], floats({rows, 2}, Values(rows * 2, 2))));
  }
}

TEST(Session, OutputsShowDeclaredNamesButInferredSizes) {
  EXPECT_EQ(Session(two_outputs(), nullptr, true).outputs()[0].type.to_string(), "float32 [rows, 2]");
}

TEST(Session, AWrongFeedShowsWhatIsExpectedAndHarmsNothing) {
  Session session(two_outputs(), nullptr, true);
  const auto refusal = [&](const std::vector<Tensor>& feeds) {
    return error_of([&] { run(session, feeds); });
  };
  EXPECT_EQ(refusal({floats({2}, {1, 2})}), R"(Input "x0" has shape [2]; the model expects [batch, 2].)");
  EXPECT_EQ(refusal({int64s({1, 2}, {1, 2})}),
            R"(Input "x0" has dtype int64; the model expects float32 [batch, 2].)");
  EXPECT_THAT(refusal({ones(1)}), HasSubstr(R"(Input "x1" is missing)"));
  // Twice, since a failed binding must not be taken for a finished one.
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_THAT(refusal({ones(2), ones(3)}),
                AllOf(HasSubstr(R"(Add node "node")"), HasSubstr(R"("x1" has shape [3, 2])")));
  }
  EXPECT_THAT(values_of(run(session, {ones(1), ones(1)})[0]), ElementsAre(2, 2));
}

TEST(Session, ARunStopsAfterEachSliceAndMayBeAbandoned) {
  Session session(two_outputs(), nullptr, true);
  session.begin(std::vector<size_t>{1});
  feed_ones(session);
  EXPECT_FALSE(session.advance(0));
  session.begin(std::vector<size_t>{1});
  feed_ones(session);
  EXPECT_FALSE(session.advance(0));
  EXPECT_FALSE(session.advance(0));
  EXPECT_TRUE(session.advance(0));
  EXPECT_TRUE(is_close(copy_of(session.output(1)), floats({1, 2}, {0.13533528, 0.13533528})));
}

TEST(Session, OnlyWhatTheWantedOutputsNeedIsRun) {
  Session session(two_outputs(), nullptr, true);
  session.begin(std::vector<size_t>{0}, /*profile=*/true);
  feed_ones(session);
  EXPECT_TRUE(session.advance(1e9));
  ASSERT_EQ(session.timings().size(), 1U);
  EXPECT_EQ(session.timings()[0].op_type, "Add");
  EXPECT_THAT(session.timings()[0].output_shape, ElementsAre(1, 2));
}

TEST(Session, AShapeThatDependsOnDataIsBoundMidRunAndKeepsLiveValues) {
  Graph graph;
  Builder b(graph);
  Variable& early = b.add("Neg", {&input(graph, {1})});
  Variable& size = b.add("Neg", {&b.add("Add", {&input(graph, {1}, DType::int64), &b.ints({0})})});
  graph.add_output("y", b.add("Abs", {&b.add("Expand", {&early, &size})}));
  Session session(std::move(graph), nullptr, false);
  for (const int64_t count : {2, 500, 1}) {
    EXPECT_EQ(values_of(run(session, {floats({1}, {3}), int64s({-count})})[0]), Values(count, 3));
  }
}

TEST(Session, ShapeArithmeticAndViewsAreNoStepsEvenUnoptimised) {
  Graph graph;
  Builder b(graph);
  Variable& x = input(graph, {Dim::symbol("n"), 2});
  Variable& reversed = b.add("Gather", {&b.add("Shape", {&x}), &b.ints({1, 0})});
  graph.add_output("y", b.add("Reshape", {&x, &reversed}));
  Session session(std::move(graph), nullptr, false);
  EXPECT_EQ(session.stats().reference_steps, 0U);
  EXPECT_THAT(run(session, {ones(3)})[0].shape(), ElementsAre(2, 3));
  EXPECT_THAT(run(session, {ones(5)})[0].shape(), ElementsAre(2, 5));
}

TEST(Session, AZeroThatWouldCopyASizeIsRefusedEvenIfItsReshapeIsGone) {
  Graph graph;
  Builder b(graph);
  Variable& x = input(graph, {Dim::symbol("batch"), Dim::symbol("length")});
  Variable& rows = b.add("ReduceProd", {&b.add("Shape", {&x})});
  Variable& sizes = b.add("Concat", {&rows, &b.ints({-1})}, {{"axis", int64_t{0}}});
  graph.add_output("y", b.add("Shape", {&b.add("Reshape", {&x, &sizes})}));
  Session session(std::move(graph), nullptr, true);
  EXPECT_THAT(values_of(run(session, {ones(3)})[0]), ElementsAre(6, 1));
  EXPECT_THAT(error_of([&] { run(session, {floats({2, 0}, {})}); }),
              HasSubstr("batch*length of Reshape node"));
}

/// Has a step for every operator, which counts its reshapes and computes nothing.
struct CountingBackend : Backend {
  struct CountingStep : Step {
    explicit CountingStep(int& count) : count(count) {}
    size_t reshape(const KernelCall& /*call*/) override { return ++count; }
    void run(const KernelCall& /*call*/, std::byte* scratch) override { EXPECT_NE(scratch, nullptr); }
    int& count;
  };
  explicit CountingBackend(int& reshapes) : reshapes(reshapes) {}
  bool prefers_channels_last() const override { return false; }
  std::unique_ptr<Step> make_step(const Operator& /*op*/) override {
    return std::make_unique<CountingStep>(reshapes);
  }
  int& reshapes;
};

TEST(Session, OnlyStepsWhoseShapesChangedAreReshaped) {
  Graph graph;
  for (const char* name : {"a", "b"})
    graph.add_output(name, Builder(graph).add("Neg", {&input(graph, {Dim::symbol("n"), 2})}));
  int reshapes = 0;
  Session session(std::move(graph), std::make_unique<CountingBackend>(reshapes), true);
  run(session, {ones(1), ones(1)});
  run(session, {ones(1), ones(1)});
  EXPECT_EQ(reshapes, 2);
  run(session, {ones(1), ones(4)});
  EXPECT_EQ(reshapes, 3);
}

TEST(Session, LetsGoOfALazyConstantsSource) {
  auto source = std::make_shared<float>(5);
  Graph graph;
  graph.add_output("y", graph.add_constant(Constant(DType::float32, {1}, [source](const TensorView& into) {
    into.elements<float>()[0] = *source;
  })));
  Session session(std::move(graph), nullptr, true);
  EXPECT_EQ(source.use_count(), 1);
  EXPECT_THAT(values_of(run(session, {})[0]), ElementsAre(5));
  EXPECT_EQ(session.stats().weight_bytes, 4U);
}

}  // namespace
}  // namespace firecrest::test
