#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

struct Sizes {
  int64_t steps, batch, input, hidden;
};

/// Each optional operand and attribute is there by chance.
OperatorCase random_layer(Random& random, std::string_view type, Sizes sizes) {
  const auto chance = [&] { return random.integer(0, 1); };
  const char* direction_names[] = {"forward", "reverse", "bidirectional"};
  const int64_t direction = random.integer(0, 2);
  const int64_t directions = direction == 2 ? 2 : 1;
  const int64_t gates = type == "LSTM" ? 4 : type == "GRU" ? 3 : 1;
  const int64_t layout = chance();
  Attributes attributes = {{"direction", direction_names[direction]}, {"layout", layout}};
  if (type != "RNN") attributes.set(type == "GRU" ? "linear_before_reset" : "input_forget", chance());
  if (chance()) attributes.set("clip", 0.4F);
  if (chance()) {
    const char* known[] = {"Sigmoid",    "Tanh",        "Relu", "Affine",   "LeakyRelu", "ThresholdedRelu",
                           "ScaledTanh", "HardSigmoid", "Elu",  "Softsign", "Softplus"};
    Strings names(directions * std::max<int64_t>(gates - 1, 1));
    for (std::string& name : names) name = known[random.integer(0, 10)];
    attributes.set("activations", names).set("activation_alpha", Floats(6, 0.25F));
  }
  const auto weights = [&](Ints shape) {
    const Tensor values = random.tensor(std::move(shape), DType::float32, -0.2, 0.2);
    return chance() ? constant(values) : Operand(values);
  };
  const auto maybe = [&](const Operand& operand) { return chance() ? operand : Operand(); };
  const auto [steps, batch, input, hidden] = sizes;
  const Ints state = layout ? Ints{batch, directions, hidden} : Ints{directions, batch, hidden};
  std::vector<Operand> operands = {
      random.tensor(layout ? Ints{batch, steps, input} : Ints{steps, batch, input}),
      weights({directions, gates * hidden, input}),
      weights({directions, gates * hidden, hidden}),
      maybe(weights({directions, 2 * gates * hidden})),
      maybe(random.tensor({batch}, DType::int32, 0, steps)),
      maybe(random.tensor(state))};
  if (type == "LSTM")
    operands.insert(operands.end(), {maybe(random.tensor(state)), maybe(weights({directions, 3 * hidden}))});
  return {type, operands, attributes, type == "LSTM" ? 3U : 2U};
}

constexpr std::string_view types[] = {"RNN", "GRU", "LSTM"};

TEST(RecurrentStep, MatchesTheReferenceOnRandomLayers) {
  Random random;
  for (int turn = 0; turn < 150; ++turn) {
    const Sizes sizes = {random.integer(0, 4), random.integer(0, 3), random.integer(0, 6),
                         random.integer(1, 35)};
    EXPECT_TRUE(tuned_matches_reference(random_layer(random, types[turn % 3], sizes))) << "case " << turn;
  }
}

TEST(RecurrentStep, ThreadsShareTheProjectionAndEachTurn) {
  Random random;
  for (int turn = 0; turn < 9; ++turn) {
    EXPECT_TRUE(tuned_matches_reference(random_layer(random, types[turn % 3], {3, 25, 40, 70}), {1e-4, 1e-4}))
        << "case " << turn;
  }
}

TEST(RecurrentStep, TakesNewLengthsAndNewWeightsOnEachRun) {
  Random random;
  const auto feeds = [&](int64_t steps, int64_t batch) {
    return std::vector{random.tensor({steps, batch, 3}), random.tensor({1, 20, 3}),
                       random.tensor({1, 20, 5})};
  };
  const std::vector<Tensor> first = feeds(2, 1);
  EXPECT_TRUE(tuned_matches_reference({"LSTM", {first.begin(), first.end()}, {}, 3}, {},
                                      {feeds(2, 1), feeds(7, 3), feeds(0, 2)}));
}

}  // namespace
}  // namespace firecrest::test
