#include "tests/core/onnx/flow_models.h"

namespace firecrest::onnx_test {
namespace {

const Values pair{{1, 2}, {1, 2}};

/// Adds x to a running sum, while the trip's number is below 2. Gives the sum and the sum of each trip.
Model summing(const std::string& trip_count, const std::string& condition) {
  const Message trip = body("body", {"i", "go", "sum"},
                            {node("Add", {"sum", "x"}, {"next"}), node("Less", {"i", "two"}, {"more"})},
                            {"more", "next", "next"}, {int64_tensor("two", {}, {2})});
  return {.inputs = {rows_input(), count_input(), condition_input()},
          .nodes = {node("Loop", {trip_count, condition, "x"}, {"y", "sums"}, {trip})},
          .outputs = {untyped("y"), untyped("sums")}};
}

TEST(Flow, ALoopEndsAtItsCountOrItsCondition) {
  const std::vector<Values> three_trips = {{{1, 2}, {4, 8}}, {{3, 1, 2}, {2, 4, 3, 6, 4, 8}}};
  expect_results(summing("n", "c"), {pair, count(1), truth(true)}, {{{1, 2}, {2, 4}}, {{1, 1, 2}, {2, 4}}});
  expect_results(summing("n", "c"), {pair, count(9), truth(true)}, three_trips);
  expect_results(summing("", "c"), {pair, count(1), truth(true)}, three_trips);
  expect_results(summing("n", ""), {pair, count(9), truth(false)}, three_trips);
  expect_results(summing("", ""), {pair, count(0), truth(false)}, three_trips);
}

TEST(Flow, WithNoTripCarriedValuesPassAndStacksAreEmpty) {
  const std::vector<Values> untouched = {pair, {{0, 1, 2}, {}}};
  expect_results(summing("n", "c"), {pair, count(0), truth(true)}, untouched);
  expect_results(summing("n", "c"), {pair, count(-3), truth(true)}, untouched);
  expect_results(summing("n", "c"), {pair, count(5), truth(false)}, untouched);
}

TEST(Flow, CarriedValuesMaySwapPlacesOrBeReturnedTwice) {
  // (a, b, c, d) becomes (b, a, a + c, a + c).
  const Message trip = body("body", {"i", "go", "a", "b", "c", "d"}, {node("Add", {"a", "c"}, {"sum"})},
                            {"go", "b", "a", "sum", "sum"});
  expect_results({.inputs = {floats("p", {}), floats("q", {}), count_input()},
                  .nodes = {node("Loop", {"n", "", "p", "q", "p", "p"}, {"a", "b", "c", "d"}, {trip})},
                  .outputs = {untyped("a"), untyped("b"), untyped("c"), untyped("d"), untyped("p")}},
                 {{{}, {1}}, {{}, {10}}, count(3)},
                 {{{}, {10}}, {{}, {1}}, {{}, {13}}, {{}, {13}}, {{}, {1}}});
}

TEST(Flow, ACarriedValueMayChangeItsRank) {
  const Message trip = body("body", {"i", "go", "v"}, {node("Unsqueeze", {"v", "axes"}, {"next"})},
                            {"go", "next"}, {int64_tensor("axes", {1}, {-1})});
  expect_results({.inputs = {floats("x", {1, 2}), count_input()},
                  .nodes = {node("Loop", {"n", "", "x"}, {"y"}, {trip})}},
                 {pair, count(3)}, {{{1, 2, 1, 1, 1}, {1, 2}}});
}

TEST(Flow, AStackKeepsItsItemsAsItGrows) {
  const Floats numbers = counting_from(0, 500);
  expect_results({.inputs = {count_input()},
                  .nodes = {node("Loop", {"n"}, {"y"}, {body("body", {"i", "go"}, {}, {"go", "i"})})}},
                 {count(500)}, {{{500}, {numbers.begin(), numbers.end()}, DType::int64}});
}

TEST(Flow, ATripNumberThatIsDeclaredAsAVectorIsOne) {
  const Model trip{.inputs = {typed("i", tensor_type(DType::int64, {fixed_axis(1)})), untyped("go")},
                   .outputs = {untyped("go"), untyped("i")}};
  expect_results({.inputs = {count_input()},
                  .nodes = {node("Loop", {"n"}, {"y"}, {graph_attribute("body", trip.graph())})}},
                 {count(2)}, {{{2, 1}, {0, 1}, DType::int64}});
}

TEST(Flow, StackedResultsOfDifferentShapesAreAnError) {
  const Message trip =
      body("body", {"i", "go", "v"}, {node("Concat", {"v", "v"}, {"next"}, {int_attribute("axis", 0)})},
           {"go", "next", "v"});
  EXPECT_THAT(run_error({.inputs = {rows_input(), count_input()},
                         .nodes = {node("Loop", {"n", "", "x"}, {"", "y"}, {trip})}},
                        {pair, count(2)}),
              HasSubstr("[1, 2] on the first trip and [2, 2] on trip 2"));
}

TEST(Flow, AConditionMustBeOneValue) {
  EXPECT_THAT(run_error({.inputs = {typed("c", unranked_type(DType::boolean))},
                         .nodes = {if_node("c", {"y"}, {{}, {"c"}}, {{}, {"c"}})}},
                        {{{0}, {}, DType::boolean}}),
              HasSubstr("The condition has shape [0]"));
}

/// Running sums of the slices of a and b.
Model scanning(Messages attributes) {
  attributes.push_back(int_attribute("num_scan_inputs", 2));
  attributes.push_back(
      body("body", {"sum", "p", "q"}, {node("Sum", {"sum", "p", "q"}, {"next"})}, {"next", "next", "p"}));
  return {.inputs = {floats("start", {2}), rows_input("a"), typed("b", unranked_type(DType::float32))},
          .nodes = {node("Scan", {"start", "a", "b"}, {"y", "sums", "copy"}, attributes)},
          .outputs = {untyped("y"), untyped("sums"), untyped("copy")}};
}

TEST(Flow, AScanFollowsItsAxesAndDirections) {
  expect_results(
      scanning({ints_attribute("scan_input_axes", {0, -1}), ints_attribute("scan_input_directions", {0, 1}),
                ints_attribute("scan_output_axes", {-1, 0}),
                ints_attribute("scan_output_directions", {0, 1})}),
      {{{2}, {0, 0}}, {{3, 2}, {1, 2, 3, 4, 5, 6}}, {{2, 3}, {10, 20, 30, 40, 50, 60}}},
      {{{2}, {69, 162}}, {{2, 3}, {31, 54, 69, 62, 116, 162}}, {{3, 2}, {5, 6, 3, 4, 1, 2}}});
}

TEST(Flow, AScanMayBeEmptyButItsLengthsMustAgree) {
  const Values start{{2}, {7, 8}};
  const Values none{{0, 2}, {}};
  Model model = scanning({});
  model.inputs[2] = rows_input("b");
  expect_results(model, {start, none, none}, {start, none, none});
  EXPECT_THAT(run_error(model, {start, pair, none}), HasSubstr("scanned inputs are 1 and 0"));
}

TEST(Flow, AnEndlessLoopPausesAndMayBeAbandoned) {
  // With no step in the body, and with one in a loop in the body.
  const Message idle = body("body", {"i", "go", "v"}, {}, {"go", "v"});
  const Message busy = body("body", {"i", "go", "v"}, {node("Neg", {"v"}, {"w"})}, {"go", "w"});
  const Message outer =
      body("body", {"i", "go", "v"}, {node("Loop", {"n", "", "v"}, {"w"}, {busy})}, {"go", "w"});
  for (const auto& [trip, sign] : {std::pair(idle, 1.0), {outer, -1.0}}) {
    Session session(import_model({.inputs = {floats("x", {}), count_input()},
                                  .nodes = {node("Loop", {"n", "", "x"}, {"y"}, {trip})}}),
                    nullptr, true);
    session.begin(std::vector<size_t>{0});
    session.feed(0, DType::float32, {}).elements<float>()[0] = 5;
    session.feed(1, DType::int64, {}).elements<int64_t>()[0] = INT64_MAX;
    for (int slice = 0; slice < 100; ++slice) ASSERT_FALSE(session.advance(0));
    EXPECT_THAT(test::values_of(test::run(session, tensors_of({{{}, {2}}, count(3)}))[0]),
                ElementsAre(2 * sign));
  }
}

TEST(Flow, APausedLoopGivesTheSameResultAndOneTiming) {
  Session session(import_model(summing("n", "")), nullptr, true);
  session.begin(std::vector<size_t>{0}, /*profile=*/true);
  size_t input = 0;
  for (const Values& feed : {pair, count(9), truth(true)})
    write_from(feed.elements, session.feed(input++, feed.dtype, feed.shape));
  int pauses = 0;
  while (!session.advance(0)) ++pauses;
  EXPECT_GE(pauses, 6);
  EXPECT_THAT(read_as<double>(session.output(0)), ElementsAre(4, 8));
  ASSERT_EQ(session.timings().size(), 1U);
  EXPECT_EQ(session.timings()[0].output_shape, (Ints{1, 2}));
}

TEST(Flow, StatsCountWhatIsInBodies) {
  const SessionStats stats = Session(import_model(summing("n", "c")), nullptr, true).stats();
  EXPECT_EQ(stats.optimized_operators, 3U);
  EXPECT_EQ(stats.reference_steps, 2U);
  EXPECT_EQ(stats.weight_bytes, sizeof(int64_t));
}

TEST(Flow, ThePremisesOfABodyAreChecked) {
  // To the passes, the Shape is [size of e, 2]. Where e is empty, the Reshape would copy x's rows instead.
  const Branch reshaping{
      {node("Shape", {"e"}, {"size"}), node("Concat", {"size", "two"}, {"sizes"}, {int_attribute("axis", 0)}),
       node("Reshape", {"x", "sizes"}, {"r"}), node("Shape", {"r"}, {"t"})},
      {"t"}};
  const Model model{.inputs = {rows_input(), typed("e", tensor_type(DType::float32, {named_axis("size")})),
                               condition_input()},
                    .initializers = {int64_tensor("two", {1}, {2})},
                    .nodes = {if_node("c", {"y"}, reshaping, {{}, {"two"}})}};
  expect_results(model, {pair, {{1}, {0}}, truth(true)}, {{{2}, {1, 2}, DType::int64}});
  expect_results(model, {pair, {{0}, {}}, truth(false)}, {{{1}, {2}, DType::int64}});
  EXPECT_THAT(run_error(model, {pair, {{0}, {}}, truth(true)}), HasSubstr("Reshape node \"r\""));
}

}  // namespace
}  // namespace firecrest::onnx_test
