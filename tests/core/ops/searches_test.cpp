#include <cmath>

#include "core/ops/registry.h"
#include "core/shape/passing_unknowns.h"
#include "tests/core/format/saving.h"

namespace firecrest::test {
namespace {

TEST(NonZero, ListsCoordinatesByAxis) {
  EXPECT_TRUE(is_close(result_of({"NonZero", {floats({2, 3}, {0, NAN, -0.0, 4, 0, -1})}}),
                       int64s({2, 3}, {0, 1, 1, 1, 0, 2})));
  EXPECT_TRUE(is_close(result_of({"NonZero", {floats({2, 0}, {})}}), int64s({2, 0}, {})));
  EXPECT_TRUE(is_close(result_of({"NonZero", {floats({}, {3})}}), int64s({0, 1}, {})));
}

TEST(TopK, BreaksTiesByIndexAndRanksNanHighest) {
  const Tensor x = floats({6}, {-0.0, NAN, 3, 0, 3, -INFINITY});
  const std::vector<Tensor> largest = run_reference({"TopK", {x, int64s({5})}, {}, 2});
  EXPECT_TRUE(is_close(largest[0], floats({5}, {NAN, 3, 3, 0, 0})));
  EXPECT_EQ(values_of(largest[1]), (Values{1, 2, 4, 0, 3}));
  EXPECT_EQ(values_of(run_reference({"TopK", {x, int64s({6})}, {{"largest", int64_t{0}}}, 2})[1]),
            (Values{5, 0, 3, 2, 4, 1}));
}

TEST(TopK, TellsApartIntegersThatRoundToOneDouble) {
  const Tensor x = int64s({3, 2}, {INT64_MAX - 1, INT64_MIN, INT64_MAX, -1, -5, INT64_MIN + 1});
  EXPECT_TRUE(is_close(run_reference({"TopK", {x, int64s({2})}, {{"axis", int64_t{0}}}, 2})[1],
                       int64s({2, 2}, {1, 1, 0, 2})));
}

TEST(TopK, RefusesACountThatTheAxisDoesNotHave) {
  for (const int64_t count : {-1, 3}) {
    EXPECT_THAT(error_of([&] { run_reference({"TopK", {floats({2}, {1, 2}), int64s({count})}, {}, 2}); }),
                testing::HasSubstr("K must lie between 0 and"));
  }
}

Variable& positive_elements(Net& n, Variable& x) {
  return n("GatherND", x, n.transpose(n("NonZero", n("Greater", x, n.number(0))), {1, 0}));
}

/// Takes 1 from each element and keeps the positive ones, twice. Gives those, and their count on each trip.
void sieve(Net& outer) {
  Graph& graph = outer.graph();
  const Body body = std::make_shared<Graph>(graph.make_relative());
  Net n(*body);
  input(*body, {}, DType::int64);
  n.out(input(*body, {}, DType::boolean));
  Variable& rest = positive_elements(n, n("Sub", n.in({batch()}), n.number(1)));
  n.out(rest);
  n.out(n("Shape", rest));
  Variable& first = positive_elements(outer, outer.in({batch()}));
  const Operator& loop =
      graph.add_operator(operator_named("Loop"), {&outer.scalar(2, DType::int64), nullptr, &first},
                         {{"body", body}}, {true, true});
  outer.out(loop.output(0));
  outer.out(loop.output(1));
}

TEST(ShapesFromData, ChangeFromTripToTripAndFromRunToRun) {
  Values many(3000, 1);
  many.back() = 9;
  const std::array<Values, 3> runs[] = {{{{3, -1, 2, 5}, {1, 3}, {3, 2}}},
                                        {{{1, -1, 0, 2}, {}, {1, 0}}},
                                        {{many, {7}, {1, 1}}},
                                        {{{}, {}, {0, 0}}},
                                        {{{4, 4, 4, 4}, {2, 2, 2, 2}, {4, 4}}}};
  const Graph plain = built(sieve);
  const Graph rewritten = optimized(built(sieve));
  for (const Graph* graph : {&plain, &rewritten}) {
    for (const Save save : {save_crest, save_onnx}) {
      Session session(Saved(save, *graph).import(), nullptr, graph == &rewritten);
      for (const auto& [x, rest, counts] : runs) {
        const std::vector<Tensor> results = run(session, {floats({std::ssize(x)}, x)});
        EXPECT_EQ(values_of(results[0]), rest);
        EXPECT_EQ(values_of(results[1]), counts);
      }
    }
  }
}

TEST(ShapesFromData, TakeNoNewSymbolWhileARunInfersThem) {
  EXPECT_NE(Dim::unknown(), Dim::unknown());
  const PassingUnknowns passing;
  EXPECT_EQ(Dim::unknown(), Dim::unknown());
}

}  // namespace
}  // namespace firecrest::test
