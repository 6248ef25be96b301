#include <cmath>

#include "tests/core/format/saving.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

/// sin(seed), sin(2 * seed) and so on.
Tensor waves(int seed, const Ints& shape) {
  Values values(element_count(shape));
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(seed * static_cast<double>(i + 1));
  return floats(shape, values);
}

/// Two units in both directions, on one sequence that has `length` of three steps.
OperatorCase layer(std::string_view type, Attributes attributes, double length = 2) {
  const int64_t rows = type == "LSTM" ? 8 : type == "GRU" ? 6 : 2;
  std::vector<Operand> operands = {waves(1, {3, 1, 2}),
                                   waves(2, {2, rows, 2}),
                                   waves(3, {2, rows, 2}),
                                   waves(4, {2, 2 * rows}),
                                   tensor_of(DType::int32, {1}, {length}),
                                   waves(5, {2, 1, 2})};
  if (type == "LSTM") operands.insert(operands.end(), {waves(6, {2, 1, 2}), waves(7, {2, 6})});
  return {type, operands, attributes.set("direction", "bidirectional"), 2};
}

TEST(Recurrent, GivesTheStatesThatOnnxRuntimeGives) {
  const auto with = [](Strings names, Floats alphas, Floats betas) {
    return Attributes{{"activations", names}, {"activation_alpha", alphas}, {"activation_beta", betas}};
  };
  const std::pair<OperatorCase, Values> cases[] = {
      {layer("RNN", {}), {-0.738851, -0.710060, 0.759160, 0.825508}},
      {layer("RNN", with({"Elu", "ScaledTanh"}, {0.5, 2}, {0.25})),
       {-0.315030, -0.298379, 0.364211, 0.418957}},
      {layer("RNN", with({"softsign", "Softplus"}, {}, {}).set("clip", 0.5F)),
       {-0.333333, -0.287219, 0.942383, 0.974077}},
      {layer("GRU", {}), {0.318282, -0.552398, 0.119766, 0.908518}},
      {layer("GRU", {{"linear_before_reset", int64_t{1}}, {"clip", 1.0F}}),
       {0.172742, -0.518000, -0.007019, 0.772541}},
      {layer("GRU", with({"HardSigmoid", "LeakyRelu", "Sigmoid", "Affine"}, {0.25, 0.5, 2}, {0.5, 1})),
       {0.630869, -0.469655, -3.490638, 5.031537}},
      {layer("LSTM", {}), {-0.075616, 0.182270, -0.371635, 0.110693}},
      {layer("LSTM", {{"input_forget", int64_t{1}}, {"clip", 0.5F}}),
       {-0.032733, 0.116772, -0.311178, 0.070687}},
      {layer("LSTM", with({"Sigmoid", "Relu", "Softsign", "Sigmoid", "ThresholdedRelu", "Tanh"}, {0.25}, {})),
       {-0.047246, 0.150403, -0.161690, 0.303829}},
      {layer("LSTM", {}, 0), {0, 0, 0, 0}},
  };
  for (const auto& [test_case, states] : cases)
    EXPECT_TRUE(is_close(run_reference(test_case)[1], floats({2, 1, 2}, states))) << test_case.type;
}

TEST(Recurrent, EachSequenceRunsOverItsOwnLengthInEitherLayout) {
  // With these weights the state is the sum of the inputs so far.
  const Tensor ones = floats({2, 1, 1}, {1, 1});
  const Tensor lengths = tensor_of(DType::int32, {2}, {3, 2});
  Attributes attributes = {{"direction", "bidirectional"}, {"activations", Strings{"Relu", "Relu"}}};
  const Tensor by_time = floats({3, 2, 1}, {1, 10, 2, 20, 3, 30});
  EXPECT_TRUE(is_close(result_of({"RNN", {by_time, ones, ones, {}, lengths}, attributes}),
                       floats({3, 2, 2, 1}, {1, 10, 6, 30, 3, 30, 5, 20, 6, 0, 3, 0})));
  const Tensor by_sample = floats({2, 3, 1}, {1, 2, 3, 10, 20, 30});
  const std::vector<Tensor> results =
      run_reference({"RNN", {by_sample, ones, ones, {}, lengths}, attributes.set("layout", int64_t{1}), 2});
  EXPECT_TRUE(is_close(results[0], floats({2, 3, 2, 1}, {1, 6, 3, 5, 6, 3, 10, 30, 30, 20, 0, 0})));
  EXPECT_TRUE(is_close(results[1], floats({2, 2, 1}, {6, 6, 30, 30})));
}

TEST(Recurrent, RefusesWhatDoesNotFit) {
  const std::pair<OperatorCase, const char*> cases[] = {
      {layer("GRU", {}, 4), "between 0 and 3; got 4"},
      {layer("GRU", {{"hidden_size", int64_t{3}}}), "hidden_size are 2 and 3"},
      {layer("GRU", {{"activations", Strings{"Tanh"}}}), "must be 4 activations"},
      {layer("RNN", {{"activations", Strings{"Tanh", "Gelu"}}}), "\"Gelu\" is not one of"},
      {layer("RNN", {{"clip", -1.0F}}), "clip must be above 0"},
      {{"LSTM", layer("GRU", {}).operands}, "W must have shape [1, 8, 2]"},
  };
  for (const auto& entry : cases)
    EXPECT_THAT(error_of([&] { run_reference(entry.first); }), HasSubstr(entry.second));
}

TEST(Recurrent, TheFirstOutputsMayBeLeftOutInPassesFilesAndRuns) {
  const auto model = [](const std::vector<bool>& wanted) {
    return built([&](Net& n) {
      Variable& w = n.weights({1, 8, 2});
      Variable& r = n("Neg", n.weights({1, 8, 2}));
      for (Variable* x : {&n.in({3, batch(), 2}), &n.weights({3, 1, 2})})
        n.out(*n.add_with_outputs("LSTM", {x, &w, &r}, {}, wanted)[2]);
    });
  };
  const Graph whole = model({true, true, true});
  expect_same_results(model({false, false, true}), whole);
  const Graph part = optimized(model({false, false, true}));
  EXPECT_EQ(types_in(part), "LSTM");
  for (const Save save : {save_crest, save_onnx}) expect_same_results(Saved(save, part).import(), whole);
}

}  // namespace
}  // namespace firecrest::test
