#include "tests/core/format/saving.h"

namespace firecrest::test {
namespace {

Body body_in(const Graph& outer, const std::function<void(Net&)>& build) {
  Body body = std::make_shared<Graph>(outer.make_relative());
  Net net(*body);
  build(net);
  return body;
}

/// A Loop around an If. Every scope names its values alike, and makes the same weights.
void nested_bodies(Net& outer) {
  const auto multiply = [](Net& n) {
    Variable& x = n.in({batch(), 64});
    const Dim rows = (*n.in({batch(), 2}).shape())[0];
    Variable& factor = n.add("Sizes", {}, {{"values", Dims{2 * rows + 1}}, {"dtype", int64_t{7}}});
    n.graph().add_premise({"gone", rows, 3});
    n.out(n("Div", n("MatMul", x, n.weights({64, 64})), n.add("Cast", {&factor}, {{"to", int64_t{1}}})));
  };
  const auto pass_on = [](Net& n) {
    n.out(n.in({batch(), 64}));
    n.in({batch(), 2});
  };
  const auto trip = [&](Net& n) {
    Variable& number = input(n.graph(), {}, DType::int64);
    n.out(input(n.graph(), {}, DType::boolean));
    Variable& carried = n.in({batch(), 64});
    n.out(n.add("If", {&n("Less", number, n.scalar(2, DType::int64)), &carried, &n.in({batch(), 2})},
                {{"then_branch", body_in(n.graph(), multiply)},
                 {"else_branch", body_in(n.graph(), pass_on)},
                 {"captures", int64_t{2}}}));
  };
  Variable& start = outer("MatMul", outer.in({batch(), 64}), outer.weights({64, 64}));
  outer.out(outer.add("Loop", {&outer.scalar(3, DType::int64), nullptr, &start, &outer.in({batch(), 2})},
                      {{"body", body_in(outer.graph(), trip)}, {"captures", int64_t{1}}}));
}

TEST(SavedBodies, TheyReadOuterValuesAndSizesAndShareWeights) {
  const Graph graph = built(nested_bodies);
  for (const Save save : {save_crest, save_onnx}) {
    const Saved saved(save, graph);
    EXPECT_EQ(saved.size() / (16 << 10), 1);
    expect_same_results(saved.import(), graph);
  }
}

TEST(SavedBodies, CrestKeepsTheirSizesAndPremises) {
  const Graph loaded = Saved(save_crest, built(nested_bodies)).import();
  const Graph& trip = *loaded.outputs()[0].variable->producer()->attributes().graph("body");
  const Graph& branch = *trip.outputs()[1].variable->producer()->attributes().graph("then_branch");
  EXPECT_EQ(types_in(branch), "MatMul Sizes Cast Div");
  ASSERT_EQ(branch.premises().size(), 1);
  const Operator& sizes = *branch.sorted_operators()[1];
  EXPECT_EQ(sizes.attributes().dims("values"), Dims{2 * branch.premises()[0].size + 1});
}

}  // namespace
}  // namespace firecrest::test
