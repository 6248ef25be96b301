#include <gmock/gmock.h>

#include "core/cpu/cpu_backend.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

constexpr DType widths[] = {DType::uint8, DType::float16, DType::float32, DType::int64};

TEST(IndexingStep, LooksUpEmbeddingsForAnyNumberOfTokens) {
  Random random;
  const auto tokens = [&](Ints shape) { return random.tensor(std::move(shape), DType::int64, 0, 199); };
  EXPECT_TRUE(tuned_matches_reference({"Gather", {constant(random.tensor({200, 384})), tokens({1, 128})}},
                                      exact, {{tokens({3, 70})}, {tokens({2, 0})}}));
}

TEST(IndexingStep, GathersAlongEveryAxis) {
  Random random;
  for (const DType dtype : widths) {
    const Tensor data = random.tensor({4, 5, 6}, dtype, 0, 100);
    for (const int64_t axis : {0, 1, -1}) {
      const Attributes along = {{"axis", axis}};
      const auto indices = [&](Ints shape, DType kind) {
        return random.tensor(std::move(shape), kind, -4, 3);
      };
      EXPECT_TRUE(tuned_matches_reference({"Gather", {data, indices({}, DType::int64)}, along}, exact));
      EXPECT_TRUE(tuned_matches_reference({"Gather", {data, indices({3, 7}, DType::int32)}, along}, exact));
      EXPECT_TRUE(tuned_matches_reference({"GatherElements", {data, indices({3, 4, 5}, DType::int32)}, along},
                                          exact));
      EXPECT_TRUE(tuned_matches_reference({"GatherElements", {data, indices({4, 5, 6}, DType::int64)}, along},
                                          exact));
    }
  }
}

TEST(IndexingStep, ThreadsMayStartInsideABlock) {
  Random random;
  EXPECT_TRUE(tuned_matches_reference(
      {"Gather", {random.tensor({501, 9}), random.tensor({101}, DType::int64, -9, 8)}, {{"axis", 1}}},
      exact));
}

TEST(IndexingStep, GathersTuplesOfEveryDepthAfterAnyBatchAxes) {
  Random random;
  for (const DType dtype : widths) {
    const Tensor data = random.tensor({3, 4, 5}, dtype, 0, 100);
    for (int64_t batch_dims = 0; batch_dims < 3; ++batch_dims) {
      for (int64_t depth = 1; depth <= 3 - batch_dims; ++depth) {
        const Tensor indices = random.tensor({3, 4, 2, depth}, DType::int64, -3, 2);
        EXPECT_TRUE(
            tuned_matches_reference({"GatherND", {data, indices}, {{"batch_dims", batch_dims}}}, exact));
      }
    }
  }
}

TEST(IndexingStep, RejectsAnIndexOutOfRangeAndThenRunsAgain) {
  const Tensor data = floats({3}, {10, 20, 30});
  for (const char* type : {"Gather", "GatherElements", "GatherND"}) {
    Session session(graph_of({type, {data, int64s({0})}}, true), make_cpu_backend(1), true);
    ASSERT_EQ(session.stats().tuned_steps, 1);
    // Its low 32 bits are in range.
    EXPECT_THAT(error_of([&] { run(session, {data, int64s({int64_t{1} << 32})}); }),
                testing::HasSubstr("Index 4294967296 is out of range for an axis of size 3"));
    EXPECT_EQ(values_of(run(session, {data, int64s({-1})})[0]), Values{30});
  }
}

TEST(ScatterSteps, MatchWithEachReductionAndRepeatedIndices) {
  Random random;
  for (const char* reduction : {"none", "add", "mul", "max", "min"}) {
    const Tensor data = random.tensor({5, 6, 700});
    for (const int64_t axis : {0, 1, 2}) {
      EXPECT_TRUE(tuned_matches_reference(
          {"ScatterElements",
           {data, random.tensor({4, 6, 9}, DType::int32, -5, 4), random.tensor({4, 6, 9})},
           {{"axis", axis}, {"reduction", reduction}}}));
    }
    for (const int64_t depth : {0, 1, 2, 3}) {
      Ints updates = {2, 4};
      updates.insert(updates.end(), data.shape().begin() + depth, data.shape().end());
      EXPECT_TRUE(tuned_matches_reference(
          {"ScatterND",
           {data, random.tensor({2, 4, depth}, DType::int64, -5, 4), random.tensor(updates)},
           {{"reduction", reduction}}}));
    }
  }
}

TEST(ScatterSteps, MoveElementsOfAnyWidthOrNone) {
  Random random;
  for (const DType dtype : {DType::uint8, DType::float16, DType::int64}) {
    const Tensor data = random.tensor({4, 3}, dtype, 0, 100);
    EXPECT_TRUE(tuned_matches_reference(
        {"ScatterND", {data, int64s({2, 1}, {3, -4}), random.tensor({2, 3}, dtype, 0, 100)}}, exact,
        {{data, int64s({0, 1}, {}), random.tensor({0, 3}, dtype)}}));
  }
}

TEST(ScatterSteps, MayOverwriteTheirDataAndRefuseABadIndex) {
  Graph graph;
  Builder b(graph);
  Variable& data = b.add("Neg", {&input(graph, {3})});
  Variable& scattered = b.add(
      "ScatterElements", {&data, &input(graph, {1}, DType::int64), &b.constant(Constant(floats({1}, {9})))});
  graph.add_output("y", b.add("Neg", {&scattered}));
  Session session(std::move(graph), make_cpu_backend(1), true);
  const auto run_at = [&](int64_t index) {
    return values_of(run(session, {floats({3}, {1, 2, 3}), int64s({index})})[0]);
  };
  EXPECT_NE(error_of([&] { run_at(3); }).find("Index 3 is out of range"), std::string::npos);
  EXPECT_EQ(run_at(-2), (Values{1, -9, 3}));
}

}  // namespace
}  // namespace firecrest::test
