#include "core/cpu/cpu_backend.h"
#include "tests/support/random_graph.h"

namespace firecrest::test {
namespace {

TEST(RandomGraphs, TunedStepsInSharedMemoryMatchTheReference) {
  const uint32_t first = 1000 * GTEST_FLAG_GET(random_seed);
  for (uint32_t seed = first; seed < first + 300; ++seed) {
    Session session(random_graph(seed), make_cpu_backend(1), /*optimize=*/seed % 8 < 6);
    ASSERT_TRUE(matches_plain_run(session, seed));
  }
}

}  // namespace
}  // namespace firecrest::test
