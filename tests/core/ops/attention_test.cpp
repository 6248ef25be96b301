#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

constexpr std::string_view grouped = "com.microsoft.GroupQueryAttention";
constexpr std::string_view multi_head = "com.microsoft.MultiHeadAttention";

Tensor zeros(Ints shape) { return floats(shape, Values(element_count(shape))); }
Tensor int32s(Ints shape, const Values& values) { return tensor_of(DType::int32, std::move(shape), values); }
Tensor column(const Values& values) { return floats({1, 1, std::ssize(values), 1}, values); }
Tensor tokens(const Values& values) { return floats({1, std::ssize(values), 1}, values); }
Attributes one_head() { return {{"num_heads", 1}, {"kv_num_heads", 1}}; }

testing::AssertionResult holds(const Tensor& actual, const Values& expected) {
  return is_close(actual, tensor_of(actual.dtype(), actual.shape(), expected));
}

TEST(Attention, WeighsValuesByTheSoftmaxOfScaledProducts) {
  const std::vector<Tensor> outputs =
      run_reference({"Attention",
                     {column({2}), column({std::log(3)}), column({8}), {}, column({0}), column({4})},
                     {{"scale", 0.5F}, {"qk_matmul_output_mode", 3}},
                     4});
  EXPECT_TRUE(is_close(outputs[0], column({7})));
  EXPECT_TRUE(is_close(outputs[2], column({4, 8})));
  EXPECT_TRUE(holds(outputs[3], {0.25, 0.75}));
}

TEST(Attention, HidesKeysAndGivesZerosWhereAllAreHidden) {
  const auto result = [](Operand mask, Operand counts, int64_t is_causal) {
    return result_of({"Attention",
                      {column({0, 0}), column({0, 0, 0}), column({3, 9, 18}), mask, {}, {}, counts},
                      {{"is_causal", is_causal}, {"softcap", 1.0F}}});
  };
  EXPECT_TRUE(holds(result({}, {}, 1), {3, 6}));
  EXPECT_TRUE(holds(result({}, int64s({2}), 0), {6, 6}));
  EXPECT_TRUE(holds(result({}, int64s({3}), 1), {6, 10}));
  EXPECT_TRUE(holds(result(tensor_of(DType::boolean, {2, 2}, {0, 0, 0, 1}), {}, 0), {0, 9}));
  EXPECT_TRUE(holds(result(floats({2, 1}, {std::numeric_limits<float>::lowest(), 5}), {}, 0), {0, 3}));
}

TEST(Attention, ShowsItsScoresCappedAndThenMasked) {
  const auto scores = [](int64_t mode, float softcap) {
    return run_reference({"Attention",
                          {column({1}), column({1, 2}), column({3, 9}), floats({1, 2}, {10, 20})},
                          {{"qk_matmul_output_mode", mode}, {"softcap", softcap}},
                          4})[3];
  };
  EXPECT_TRUE(holds(scores(1, 0), {1, 2}));
  EXPECT_TRUE(holds(scores(1, 1), {std::tanh(1), std::tanh(2)}));
  EXPECT_TRUE(holds(scores(2, 0), {11, 22}));
}

TEST(Attention, SeesOnlyTheKeysInItsWindow) {
  const auto result = [](const Attributes& window) {
    return result_of({"Attention", {column({0, 0, 0}), column({0, 0, 0}), column({3, 9, 18})}, window});
  };
  EXPECT_TRUE(holds(result({{"is_causal", 1}, {"left_window_size", 1}}), {3, 6, 13.5}));
  EXPECT_TRUE(holds(result({{"left_window_size", 0}, {"right_window_size", 1}}), {6, 13.5, 18}));
}

TEST(Attention, ComputesFloat16InFloat32) {
  const auto half = [](const Values& values) {
    return tensor_of(DType::float16, {1, 1, std::ssize(values), 1}, values);
  };
  EXPECT_TRUE(
      is_close(result_of({"Attention", {half({1000}), half({1000, 1000}), half({1, 2})}}), half({1.5})));
}

TEST(GroupQueryAttention, WritesNewTokensAfterThePastThatIsUsed) {
  const std::vector<Tensor> outputs =
      run_reference({grouped,
                     {zeros({1, 1, 1}), zeros({1, 1, 1}), tokens({9}), zeros({1, 1, 4, 1}),
                      column({1, 2, 70, 80}), int32s({1}, {2}), int32s({}, {3})},
                     one_head(),
                     3});
  EXPECT_TRUE(holds(outputs[0], {4}));
  EXPECT_TRUE(is_close(outputs[2], column({1, 2, 9, 0})));
}

TEST(GroupQueryAttention, LimitsAPromptByItsPaddingWindowAndSink) {
  const auto result = [](double last_key, std::string_view attribute, int64_t value) {
    return result_of({grouped,
                      {floats({1, 3, 3}, {0, 0, 6, 0, 0, 12, 0, 0, 18}),
                       {},
                       {},
                       {},
                       {},
                       int32s({1}, {last_key}),
                       int32s({}, {3})},
                      one_head().set(attribute, value)});
  };
  EXPECT_TRUE(holds(result(1, "causal", 1), {6, 9, 9}));
  EXPECT_TRUE(holds(result(2, "local_window_size", 2), {6, 9, 15}));
  EXPECT_TRUE(holds(result(2, "smooth_softmax", 1), {3, 6, 9}));
  EXPECT_NE(error_of([&] { result(3, "causal", 1); }).find("seqlens_k holds 3"), std::string::npos);
}

TEST(MultiHeadAttention, AddsItsBiasAndPenalisesPadding) {
  const auto result = [](Tensor mask) {
    return result_of(
        {multi_head,
         {zeros({1, 1, 1}), zeros({1, 3, 1}), tokens({3, 9, 18}), floats({3}, {0, 0, 100}), mask},
         {{"num_heads", 1}}});
  };
  EXPECT_TRUE(holds(result(int32s({1}, {2})), {106}));
  EXPECT_TRUE(holds(result(int32s({1, 3}, {0, 1, 1})), {113.5}));
  EXPECT_TRUE(holds(result(int32s({1, 1, 3}, {0, 0, 0})), {110}));
}

TEST(PackedAttention, ProjectsItsInputAndTakesEndsAndStarts) {
  const auto outputs = [](Tensor bounds) {
    return run_reference({"com.microsoft.Attention",
                          {tokens({1, 2}), floats({1, 3}, {0, 5, 10}), floats({3}, {0, 0, 1}), bounds,
                           floats({2, 1, 1, 1, 1}, {7, 3})},
                          {{"num_heads", 1}},
                          2});
  };
  EXPECT_TRUE(holds(outputs(int32s({1}, {2}))[0], {7, 7}));
  EXPECT_TRUE(holds(outputs(int32s({2}, {3, 1}))[0], {16, 16}));
  EXPECT_TRUE(is_close(outputs(int32s({1}, {2}))[1], floats({2, 1, 1, 3, 1}, {7, 5, 10, 3, 11, 21})));
}

TEST(RotaryEmbedding, TurnsHalvesOrNeighboursAndLeavesTheRest) {
  // Position 1 is a quarter turn for the first pair, and half a turn for the second.
  const Tensor cosines = floats({2, 2}, {1, 1, 0, -1});
  const Tensor sines = floats({2, 2}, {0, 0, 1, 0});
  const Tensor x = floats({1, 1, 1, 5}, {1, 2, 3, 4, 5});
  EXPECT_TRUE(holds(
      result_of({"RotaryEmbedding", {x, cosines, sines, int64s({1, 1}, {1})}, {{"rotary_embedding_dim", 4}}}),
      {-3, -2, 1, -4, 5}));
  const auto from = [&](int64_t start) {
    return result_of({"com.microsoft.RotaryEmbedding",
                      {x, int64s({start}), cosines, sines},
                      {{"rotary_embedding_dim", 4}, {"interleaved", 1}}});
  };
  EXPECT_TRUE(holds(from(1), {-2, 1, -3, -4, 5}));
  EXPECT_NE(error_of([&] { from(2); }).find("position 2"), std::string::npos);
}

#ifdef __EMSCRIPTEN__
class AttentionStep : public testing::Test {
 protected:
  int64_t pick(const Ints& choices) { return choices[random.integer(0, std::ssize(choices) - 1)]; }
  bool coin() { return random.integer(0, 1) == 1; }
  Operand maybe(Tensor value) { return coin() ? Operand(std::move(value)) : Operand(); }

  Random random;
};

TEST_F(AttentionStep, MatchesTheReference) {
  for (int trial = 0; trial < 60; ++trial) {
    const int64_t heads = 2 * pick({1, 1, 3});
    const int64_t queries = pick({0, 1, 1, 2, 5, 17});
    const int64_t keys = pick({0, 1, 9, 70});
    const int64_t past = pick({0, 0, 66});
    const int64_t size = pick({3, 8, 18});
    const int64_t value_size = pick({1, 16, 21});
    const bool is_flat = coin();
    const auto operand = [&](int64_t count, int64_t rows, int64_t width) {
      return random.tensor(is_flat ? Ints{2, rows, count * width} : Ints{2, count, rows, width},
                           DType::float32, -2, 2);
    };
    const Ints mask_shape = {pick({1, heads}), queries, std::max<int64_t>(past + keys - pick({0, 2}), 0)};
    const int64_t mode = trial % 4;
    EXPECT_TRUE(tuned_matches_reference(
        {"Attention",
         {operand(heads, queries, size), operand(2, keys, size), operand(2, keys, value_size),
          maybe(random.tensor(mask_shape, coin() ? DType::boolean : DType::float32, 0, 1)),
          past ? random.tensor({2, 2, past, size}) : Operand(),
          past ? random.tensor({2, 2, past, value_size}) : Operand(),
          past ? Operand() : maybe(int64s({keys, keys / 2}))},
         {{"q_num_heads", heads},
          {"kv_num_heads", 2},
          {"is_causal", pick({0, 1})},
          {"left_window_size", pick({-1, -1, 2})},
          {"right_window_size", pick({-1, -1, 1})},
          {"softcap", coin() ? 1.5F : 0.0F},
          {"qk_matmul_output_mode", mode}},
         static_cast<size_t>(pick({1, 3, 4}))}))
        << trial;
  }
}

TEST_F(AttentionStep, MatchesTheReferenceOverSeveralBandsAndBlocks) {
  for (const auto& [queries, keys] : {std::pair<int64_t, int64_t>{101, 530}, {1, 530}, {270, 270}}) {
    // Later keys are larger, so the running maximum keeps moving.
    const Tensor k = random.tensor({1, 1, keys, 5});
    for (size_t i = 0; i < k.view().count(); ++i) k.elements<float>()[i] *= 1 + i / 500.0F;
    EXPECT_TRUE(
        tuned_matches_reference({"Attention",
                                 {random.tensor({1, 2, queries, 5}), k, random.tensor({1, 1, keys, 9}),
                                  maybe(random.tensor({queries, keys}, DType::boolean, 0, 1))},
                                 {{"is_causal", queries == keys}}}))
        << queries;
  }
}

TEST_F(AttentionStep, MatchesTheReferenceWithACacheThatGrows) {
  for (int trial = 0; trial < 12; ++trial) {
    const int64_t heads = pick({2, 6});
    const auto feeds = [&](int64_t count, int64_t past, double total) {
      return std::vector{random.tensor({2, count, (heads + 4) * 12}), random.tensor({2, 2, past, 12}),
                         random.tensor({2, 2, past, 12}), int32s({2}, {total - 1, total - 3}),
                         int32s({}, {total})};
    };
    const std::vector<Tensor> prompt = feeds(70, 0, 70);
    const Operand table = constant(random.tensor({80, pick({5, 6})}));
    EXPECT_TRUE(tuned_matches_reference({grouped,
                                         {prompt[0],
                                          {},
                                          {},
                                          prompt[1],
                                          prompt[2],
                                          prompt[3],
                                          prompt[4],
                                          table,
                                          table,
                                          {},
                                          {},
                                          coin() ? constant(random.tensor({heads})) : Operand()},
                                         {{"num_heads", heads},
                                          {"kv_num_heads", 2},
                                          {"do_rotary", pick({0, 1})},
                                          {"local_window_size", pick({-1, 2, 66})},
                                          {"qk_output", 2}},
                                         static_cast<size_t>(pick({1, 3, 4}))},
                                        {}, {feeds(1, 70, 71), feeds(3, 80, 74)}))
        << trial;
  }
}

TEST_F(AttentionStep, MatchesTheReferenceWithBiasesAndPadding) {
  for (const Tensor& mask : {int32s({2}, {70, 3}), random.tensor({2, 70}, DType::int32, 0, 1),
                             random.tensor({2, 9, 70}, DType::int32, 0, 1)}) {
    EXPECT_TRUE(tuned_matches_reference(
        {multi_head,
         {random.tensor({2, 9, 12}), random.tensor({2, 70, 12}), random.tensor({2, 70, 6}),
          constant(random.tensor({30})), mask, random.tensor({1, 3, 9, 70})},
         {{"num_heads", 3}}}));
  }
}

TEST_F(AttentionStep, RotatesAsTheReferenceDoes) {
  for (const int64_t interleaved : {0, 1}) {
    for (const Ints& shape : {Ints{2, 3, 5, 22}, Ints{2, 5, 66}}) {
      EXPECT_TRUE(tuned_matches_reference(
          {"RotaryEmbedding",
           {random.tensor(shape), random.tensor({2, 5, 9}), random.tensor({2, 5, 9})},
           {{"interleaved", interleaved}, {"num_heads", 3}, {"rotary_embedding_dim", 18}}}));
    }
  }
}
#endif

}  // namespace
}  // namespace firecrest::test
