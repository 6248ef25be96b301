#pragma once

#include "tests/support/harness.h"

namespace firecrest::test {

/// A seeded graph of layers, spelled-out fusions, views, no-ops and repeats, in which any inner value may be
/// read again or be an output. Its one input has a dynamic batch for odd seeds.
Graph random_graph(uint32_t seed);

/// Runs `session`, which was made from `random_graph(seed)`, twice, and compares it with that graph on the
/// reference kernels, unoptimised and with no memory shared.
testing::AssertionResult matches_plain_run(Session& session, uint32_t seed);

}  // namespace firecrest::test
