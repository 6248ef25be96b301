#include "core/format/model_file.h"
#include "core/format/save.h"
#include "core/passes/pipeline.h"
#include "tests/core/onnx/flow_models.h"

namespace firecrest::onnx_test {
namespace {

const Values rows = {{3, 2}, {1, 2, 3, 4, 5, 6}};
const Message along_rows = int_attribute("axis", 0);
const Message new_axis = int_attribute("new_axis", 1);
const Message slices = node("SplitToSequence", {"x"}, {"slices"}, {int_attribute("keepdims", 0)});
const Message stack_list = node("ConcatFromSequence", {"list"}, {"y"}, {along_rows, new_axis});

/// With the rows `x` and the count `n` as inputs, and a few constants.
Model model_of(const Messages& nodes, const Message& x = rows_input()) {
  return {.inputs = {x, count_input()},
          .initializers = {int64_tensor("one", {}, {1}), int64_tensor("two", {}, {2}),
                           int64_tensor("sizes", {2}, {1, 2})},
          .nodes = nodes};
}

Model appending(const Messages& trip) {
  return model_of(
      {slices, node("SequenceEmpty", {}, {"empty"}),
       node("Loop", {"n", "", "empty"}, {"list"}, {body("body", {"i", "go", "old"}, trip, {"go", "new"})}),
       stack_list});
}

const Message take_slice = node("SequenceAt", {"slices", "i"}, {"item"});

Model optional_by_condition() {
  const Message type =
      attribute_header("type", 13).child(14, tensor_type(DType::float32, {named_axis("n"), fixed_axis(2)}));
  return model_of({node("Cast", {"n"}, {"c"}, {int_attribute("to", static_cast<int64_t>(DType::boolean))}),
                   if_node("c", {"maybe"}, {{node("Optional", {"x"}, {"full"})}, {"full"}},
                           {{node("Optional", {}, {"none"}, {type})}, {"none"}}),
                   node("OptionalGetElement", {"maybe"}, {"y"})});
}

std::string operators_left(const Model& model) {
  Graph graph = import_model(model);
  optimize_graph(graph);
  return join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); });
}

Graph saved_and_opened(const Graph& graph, void (*save)(const Graph&, const SaveOptions&, const OpenSink&)) {
  return ModelFile(source_of(test::saved_in_one_file(save, graph))).import({});
}

TEST(Sequences, EditsLeaveTheOriginalAsItWas) {
  Model model =
      model_of({slices, node("SequenceAt", {"slices", "n"}, {"item"}),
                node("SequenceInsert", {"slices", "item", "one"}, {"longer"}),
                node("SequenceErase", {"longer"}, {"list"}), stack_list,
                node("SequenceLength", {"longer"}, {"length"}),
                node("ConcatFromSequence", {"slices"}, {"z"}, {int_attribute("axis", 1), new_axis})});
  model.outputs = {untyped("y"), untyped("length"), untyped("z")};
  for (const Message& x : {rows_input(), floats("x", {3, 2})}) {
    model.inputs[0] = x;
    expect_results(model, {rows, count(-1)},
                   {{{3, 2}, {1, 2, 5, 6, 3, 4}}, count(4), {{2, 3}, {1, 3, 5, 2, 4, 6}}});
  }
}

TEST(Sequences, PiecesMayDifferInSize) {
  const auto last_piece = [](const std::string& split) {
    return model_of(
        {node("SplitToSequence", {"x", split}, {"list"}), node("SequenceAt", {"list", "n"}, {"y"})});
  };
  expect_results(last_piece("two"), {rows, count(1)}, {{{1, 2}, {5, 6}}});
  expect_results(last_piece("sizes"), {rows, count(1)}, {{{2, 2}, {3, 4, 5, 6}}});
  EXPECT_THAT(run_error(last_piece("two"), {rows, count(2)}),
              HasSubstr("position is 2, but the sequence has 2"));
  EXPECT_THAT(run_error(last_piece("n"), {rows, count(0)}), HasSubstr("The split is 0"));
  EXPECT_THAT(
      run_error(model_of({node("SplitToSequence", {"x", "two"}, {"list"}), stack_list}), {rows, count(0)}),
      HasSubstr("[2, 2] and [1, 2] cannot be joined"));
}

TEST(Sequences, TwoItemsAreNotTakenToHaveOneShape) {
  const Model model =
      model_of({node("SplitToSequence", {"x", "two"}, {"list"}),
                node("SequenceAt", {"list", "one"}, {"last"}), node("SequenceAt", {"list", "n"}, {"first"}),
                node("Shape", {"first"}, {"shape"}), node("Expand", {"last", "shape"}, {"y"})});
  expect_results(model, {rows, count(0)}, {{{2, 2}, {5, 6, 5, 6}}});
}

TEST(Sequences, KnownOnesDissolveIntoTensorOperators) {
  const Message second = node("SequenceAt", {"slices", "one"}, {"y"});
  EXPECT_EQ(operators_left(model_of({slices, second})), "Gather");
  EXPECT_EQ(operators_left(model_of({node("SplitToSequence", {"x", "sizes"}, {"slices"}), second})), "Split");
  const Model built = model_of({node("SequenceEmpty", {}, {"a"}), node("SequenceInsert", {"a", "x"}, {"b"}),
                                node("SequenceInsert", {"b", "x"}, {"list"}), stack_list});
  EXPECT_EQ(operators_left(built), "Unsqueeze Concat");
  expect_results(built, {{{1, 2}, {1, 2}}, count(0)}, {{{2, 1, 2}, {1, 2, 1, 2}}});
  EXPECT_EQ(
      operators_left(model_of({node("Optional", {"x"}, {"o"}), node("OptionalGetElement", {"o"}, {"y"})})),
      "");
}

TEST(Sequences, LoopCarriesOneAndCapturesAnother) {
  const Model model = appending({take_slice, node("SequenceInsert", {"old", "item"}, {"new"})});
  expect_results(model, {rows, count(2)}, {{{2, 2}, {1, 2, 3, 4}}});
  EXPECT_THAT(run_error(model, {rows, count(0)}), HasSubstr("The sequence is empty"));
}

TEST(Sequences, CapturedOneIsTheSameOnEveryTrip) {
  const Model model = appending({take_slice, node("SequenceInsert", {"slices", "item"}, {"new"})});
  expect_results(model, {rows, count(2)}, {{{4, 2}, {1, 2, 3, 4, 5, 6, 3, 4}}});
}

TEST(Sequences, AppendingInABranchOfALoopCopiesNeitherTheListNorItsTensors) {
  const Messages trip = {
      node("Less", {"i", "n"}, {"c"}),
      if_node("c", {"new"}, {{node("SequenceInsert", {"old", "x"}, {"longer"})}, {"longer"}}, {{}, {"old"}})};
  Model model = model_of(
      {node("Loop", {"n", "", "given"}, {"y"}, {body("body", {"i", "go", "old"}, trip, {"go", "new"})})});
  model.inputs.push_back(typed("given", sequence_of(unranked_type(DType::float32))));
  Session session(import_model(model), nullptr, true);
  Container given;
  given.items.reserve(8);
  const void* elements = given.items.emplace_back(test::floats({1}, {7})).view().data;
  const Tensor* list = given.items.data();
  session.begin(std::array<size_t, 1>{0});
  write_from(rows.elements, session.feed(0, DType::float32, rows.shape));
  write_from(Ints{5}, session.feed(1, DType::int64, {}));
  session.feed_container(2, std::move(given));
  while (!session.advance(0)) {
  }
  const Container& result = session.output_container(0);
  ASSERT_EQ(result.items.size(), 6U);
  EXPECT_EQ(result.items.data(), list);
  EXPECT_EQ(result.items[0].view().data, elements);
}

TEST(Sequences, MapRunsItsBodyOnEachItem) {
  const Message each =
      body("body", {"item", "whole"},
           {node("Mul", {"item", "item"}, {"square"}), node("Add", {"square", "whole"}, {"sum"})}, {"sum"});
  const Model model = model_of({slices, node("SequenceMap", {"slices", "x"}, {"list"}, {each}), stack_list});
  expect_results(model, {{{2, 2}, {1, 2, 3, 4}}, count(0)}, {{{2, 2, 2}, {2, 6, 4, 8, 10, 18, 12, 20}}});
}

TEST(Optionals, BranchMayGiveAnEmptyOne) {
  expect_results(optional_by_condition(), {rows, count(1)}, {rows});
  EXPECT_THAT(run_error(optional_by_condition(), {rows, count(0)}), HasSubstr("The optional is empty"));
}

TEST(Optionals, LoopMayTurnOneIntoWhatItHolds) {
  const Messages trip = {
      node("OptionalHasElement", {"old"}, {"c"}),
      if_node("c", {"new"},
              {{node("OptionalGetElement", {"old"}, {"v"}), node("Add", {"v", "x"}, {"sum"})}, {"sum"}},
              {{}, {"x"}})};
  Model model = model_of(
      {node("Loop", {"n", "", "start"}, {"y"}, {body("body", {"i", "go", "old"}, trip, {"go", "new"})})});
  model.inputs.push_back(typed("start", optional_of(unranked_type(DType::float32))));
  expect_results(model, {rows, count(3)}, {{{3, 2}, {3, 6, 9, 12, 15, 18}}});
  EXPECT_THAT(run_error(model, {rows, count(0)}), HasSubstr("empty optional"));
}

TEST(Containers, SurviveBothFileFormats) {
  const Model models[] = {optional_by_condition(),
                          appending({take_slice, node("SequenceInsert", {"old", "item"}, {"new"})})};
  for (const auto save : {save_onnx, save_crest}) {
    for (const Model& model : models) {
      Session session(saved_and_opened(import_model(model), save), nullptr, true);
      EXPECT_TRUE(test::is_close(test::run(session, tensors_of({rows, count(3)}))[0], tensors_of({rows})[0]));
    }
    const Message map = Message().child(5, Message().integer(1, 8).child(2, unranked_type(DType::float32)));
    const Graph graph = saved_and_opened(import_model({.inputs = {typed("y", sequence_of(map))}}), save);
    EXPECT_EQ(graph.inputs()[0]->type().to_string(), "sequence of map from string to float32");
  }
}

TEST(Containers, AreNeverTakenForTensorsNorTensorsForThem) {
  const std::pair<Message, std::string> cases[] = {
      {node("Relu", {"slices"}, {"y"}), "is sequence of float32 [2]; expected a tensor"},
      {node("SequenceConstruct", {"slices"}, {"y"}), "expected a tensor"},
      {node("SequenceInsert", {"slices", "slices"}, {"y"}), "expected a tensor"},
      {node("SequenceLength", {"x"}, {"y"}), "expected a sequence of tensors"},
      {node("Loop", {"n", ""}, {"y"}, {body("body", {"i", "go"}, {}, {"go", "slices"})}),
       "cannot be sliced or stacked"},
      {node("Loop", {"n", "", "x"}, {"y"}, {body("body", {"i", "go", "v"}, {}, {"go", "slices"})}),
       "leaves it as sequence"},
  };
  for (const auto& [bad, message] : cases)
    EXPECT_THAT(refusal_of(model_of({slices, bad})), HasSubstr(message));
}

}  // namespace
}  // namespace firecrest::onnx_test
