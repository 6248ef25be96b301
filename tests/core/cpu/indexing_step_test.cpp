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

}  // namespace
}  // namespace firecrest::test
