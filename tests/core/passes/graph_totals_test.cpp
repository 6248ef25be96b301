#include "core/passes/graph_totals.h"

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

TEST(GraphTotals, BodiesCountAndUnreadConstantsDoNot) {
  Graph graph;
  const auto branch = [&] {
    const Body body = std::make_shared<Graph>(graph.make_relative());
    Net inside(*body);
    inside.out(inside("Neg", inside.weights({5})));
    return body;
  };
  Net n(graph);
  n.weights({100});
  Variable& chosen = n.add("If", {&n.in({}, DType::boolean)},
                           {{"then_branch", branch()}, {"else_branch", branch()}, {"captures", int64_t{0}}});
  n.out(n("Add", chosen, n.weights({1})));
  EXPECT_EQ(count_operators(graph), 4U);
  EXPECT_EQ(bytes_of_constants(graph), (5 + 5 + 1) * sizeof(float));
}

}  // namespace
}  // namespace firecrest::test
