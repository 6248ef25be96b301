#include <cmath>

#include "core/cpu/cpu_backend.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

/// Probabilities can be tiny, so an absolute tolerance would accept anything.
constexpr Tolerance relative_only{1e-37, 1e-5};

TEST(SoftmaxStep, MatchesAlongEveryAxis) {
  Random random;
  for (const Ints& shape :
       {Ints{1}, Ints{3, 2}, Ints{2, 7, 5}, Ints{3, 4, 9, 1}, Ints{130, 128}, Ints{50000, 2}}) {
    const Tensor x = random.tensor(shape, DType::float32, -20, 20);
    const Tensor later = random.tensor(Ints(shape.size(), 3));
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      EXPECT_TRUE(tuned_matches_reference({"Softmax", {x}, {{"axis", axis}}}, relative_only, {{later}}))
          << to_string(shape);
      EXPECT_TRUE(tuned_matches_reference({"LogSoftmax", {x}, {{"axis", axis}}}, {}, {{later}}))
          << to_string(shape);
    }
  }
}

TEST(SoftmaxStep, TreatsMasksAndNanAsTheReferenceDoes) {
  constexpr double lowest = -3.4028234e38;
  for (const Values& row : {Values{1, -INFINITY, 2, lowest, -1e4}, Values(5, -INFINITY), Values(5, lowest),
                            Values{1, 2, 3, 4, NAN}, Values{NAN, 1, 2, 3, 4}, Values{1, INFINITY, 3, 4, 5}}) {
    Values column;
    for (const double value : row) column.insert(column.end(), {value, 0});
    for (const char* type : {"Softmax", "LogSoftmax"}) {
      EXPECT_TRUE(tuned_matches_reference({type, {floats({5}, row)}}, relative_only));
      EXPECT_TRUE(tuned_matches_reference({type, {floats({5, 2}, column)}, {{"axis", 0}}}, relative_only));
    }
  }
}

TEST(LayerNormalizationStep, MatchesOnRowsOfAnyLength) {
  Random random;
  for (const int64_t length : {0, 1, 2, 3, 4, 7, 257, 384, 20001}) {
    const OperatorCase test_case{
        "LayerNormalization",
        {random.tensor({2, 9, length}), constant(random.tensor({length})), constant(random.tensor({length}))},
        {},
        3};
    EXPECT_TRUE(tuned_matches_reference(test_case, {}, {{random.tensor({1, 2, length})}})) << length;
  }
}

TEST(LayerNormalizationStep, MatchesForEveryAxisAndBroadcast) {
  Random random;
  const std::vector<Ints> shapes = {{}, {5}, {3, 1}, {3, 5}, {2, 1, 1}, {1, 1, 5}, {2, 1, 5}, {2, 3, 5}};
  const Tensor x = random.tensor({2, 3, 5});
  for (const int64_t axis : {0, 1, 2}) {
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Tensor scale = random.tensor(shapes[i]);
      const Tensor bias = random.tensor(shapes[(i + 2) % shapes.size()]);
      EXPECT_TRUE(tuned_matches_reference({"LayerNormalization", {x, scale}, {{"axis", axis}}})) << i;
      EXPECT_TRUE(tuned_matches_reference({"LayerNormalization", {x, scale, bias}, {{"axis", axis}}})) << i;
    }
  }
}

TEST(LayerNormalizationStep, KeepsItsDigitsUnderALargeOffset) {
  Random random;
  const Tensor scale = random.tensor({383});
  EXPECT_TRUE(tuned_matches_reference(
      {"LayerNormalization", {random.tensor({4, 383}, DType::float32, 1e5, 1e5 + 1), scale}}));
  EXPECT_TRUE(tuned_matches_reference(
      {"LayerNormalization", {floats({383}, Values(383, 1234.567)), scale}, {{"epsilon", 1e-12F}}}));
}

TEST(RmsNormalizationStep, MatchesOnEachAxisAndShapeOfScale) {
  Random random;
  for (const int64_t axis : {0, 1, -1}) {
    for (const Ints& scale : {Ints{}, Ints{771}, Ints{5, 1}, Ints{3, 5, 771}}) {
      EXPECT_TRUE(tuned_matches_reference(
          {"RMSNormalization", {random.tensor({3, 5, 771}), random.tensor(scale)}, {{"axis", axis}}}));
    }
  }
  EXPECT_TRUE(tuned_matches_reference(
      {"RMSNormalization", {floats({3, 2}, {0, 0, INFINITY, 1, NAN, 1}), random.tensor({2})}}));
}

TEST(NormalizationSteps, MayOverwriteTheirData) {
  const auto run_on = [](std::unique_ptr<Backend> backend, bool optimizes) {
    Graph graph;
    Builder b(graph);
    Variable& scale = b.constant(Constant(Random().tensor({11})));
    Variable* x = &b.add("Softmax", {&b.add("Neg", {&input(graph, {3, 11})})});
    for (const char* type : {"LayerNormalization", "RMSNormalization"}) x = &b.add(type, {x, &scale});
    graph.add_output("y", b.add("Neg", {x}));
    Session session(std::move(graph), std::move(backend), optimizes);
    return run(session, {Random().tensor({3, 11})})[0];
  };
  EXPECT_TRUE(is_close(run_on(make_cpu_backend(1), true), run_on(nullptr, false)));
}

TEST(NormalizationSteps, OneValueMayBeEveryOperand) {
  const auto run_on = [](std::unique_ptr<Backend> backend) {
    Graph graph;
    Builder b(graph);
    Variable& x = b.add("Softmax", {&b.add("Neg", {&input(graph, {3, 11})})});
    graph.add_output("y", b.add("Neg", {&b.add("LayerNormalization", {&x, &x, &x})}));
    Session session(std::move(graph), std::move(backend), true);
    return run(session, {Random().tensor({3, 11})})[0];
  };
  EXPECT_TRUE(is_close(run_on(make_cpu_backend(1)), run_on(nullptr)));
}

}  // namespace
}  // namespace firecrest::test
