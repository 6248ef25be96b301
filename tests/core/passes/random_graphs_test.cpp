#include <algorithm>

#include "core/passes/pipeline.h"
#include "tests/support/plan_checker.h"
#include "tests/support/random_graph.h"

namespace firecrest::test {
namespace {

/// Another `--gtest_random_seed` tries other graphs.
uint32_t first_seed() { return 1000 * GTEST_FLAG_GET(random_seed); }

TEST(RandomGraphs, PassesAndPlansChangeNoResult) {
  size_t before = 0;
  size_t after = 0;
  for (uint32_t seed = first_seed(); seed < first_seed() + 300; ++seed) {
    Graph graph = random_graph(seed);
    remove_dead_code(graph);
    before += graph.operator_count();
    optimize_graph(graph);
    after += graph.operator_count();
    if (seed % 4 < 2) convert_to_channels_last(graph);
    ASSERT_TRUE(is_safe(graph, make_plan(graph))) << "seed " << seed;
    Session session(std::move(graph), nullptr, false);
    ASSERT_TRUE(matches_plain_run(session, seed));
  }
  EXPECT_LT(after, before * 9 / 10) << "The graphs give the passes too little to do.";
}

TEST(RandomGraphs, StoppingAfterAnyRewriteLeavesAWorkingGraph) {
  for (uint32_t seed = first_seed(); seed < first_seed() + 60; ++seed) {
    Graph graph = random_graph(seed);
    RewriteCount count{.limit = seed % 9};
    optimize_graph(graph, {}, count);
    ASSERT_LE(count.done, count.limit);
    ASSERT_EQ(count.last.empty(), count.done == 0 || !count.is_spent());
    Session session(std::move(graph), nullptr, false);
    ASSERT_TRUE(matches_plain_run(session, seed));
  }
}

TEST(RandomGraphs, AnyPassCanBeSkipped) {
  uint32_t seed = first_seed();
  for (const Pass& pass : all_passes()) {
    for (int turn = 0; turn < 6; ++turn, ++seed) {
      Graph graph = random_graph(seed);
      RewriteCount count;
      optimize_graph(graph, {.skipped = {std::string(pass.name)}}, count);
      Session session(std::move(graph), nullptr, false);
      ASSERT_TRUE(matches_plain_run(session, seed)) << "without " << pass.name;
    }
  }
}

TEST(RandomGraphs, NoPlanOverwritesALiveValue) {
  size_t in_place[2] = {};
  for (uint32_t seed = first_seed(); seed < first_seed() + 600; ++seed) {
    const Graph graph = random_graph(seed);
    for (const AliasMode mode : {AliasMode::fast, AliasMode::full}) {
      const Plan plan = make_plan(graph, mode);
      ASSERT_TRUE(is_safe(graph, plan)) << "seed " << seed;
      in_place[mode == AliasMode::full] += std::ranges::count_if(plan.order, &PlannedOperator::destroyed);
    }
  }
  EXPECT_GT(in_place[0], 600U);
  EXPECT_GT(in_place[1], in_place[0]);
}

}  // namespace
}  // namespace firecrest::test
