#include <gmock/gmock.h>

#include "core/ops/registry.h"
#include "core/runtime/preparation.h"
#include "tests/core/passes/rewriting.h"
#ifdef __EMSCRIPTEN__
#include "core/cpu/cpu_backend.h"
#endif

namespace firecrest::test {
namespace {

using testing::HasSubstr;
using Build = std::function<void(Net&)>;

Session session_of(const Build& build, const std::vector<StateNames>& state) {
  Graph graph;
  Net net(graph);
  build(net);
  std::unique_ptr<Backend> backend;
#ifdef __EMSCRIPTEN__
  backend = make_cpu_backend(1);
#endif
  Preparation preparation(std::move(graph), backend.get(), true, state);
  return {std::move(preparation), std::move(backend)};
}

Variable& named_input(Net& n, const char* name, Dims shape) {
  return n.graph().add_input(name, {DType::float32, std::move(shape)});
}

/// The feeds go to the first inputs.
std::vector<Tensor> step(Session& session, const std::vector<Tensor>& feeds,
                         const std::vector<size_t>& outputs) {
  session.begin(outputs);
  for (size_t index = 0; index < feeds.size(); ++index) {
    const TensorView feed = feeds[index].view();
    std::ranges::copy(feed.bytes(), session.feed(index, feed.dtype, feed.shape).bytes().begin());
  }
  session.advance(1e9);
  std::vector<Tensor> results;
  results.reserve(outputs.size());
  for (const size_t output : outputs) results.push_back(copy_of(session.output(output)));
  return results;
}

/// For models whose last inputs and last outputs are the state. `feeds_for(tokens, past)` gives the other
/// inputs.
void expect_same_as_by_hand(const Build& build, const std::vector<StateNames>& names,
                            const std::vector<Tensor>& start,
                            const std::function<std::vector<Tensor>(int64_t, int64_t)>& feeds_for) {
  Session plain = session_of(build, {});
  Session kept = session_of(build, names);
  EXPECT_EQ(kept.inputs().size(), plain.inputs().size());
  EXPECT_EQ(kept.outputs().size(), plain.outputs().size());
  for (int round = 0; round < 2; ++round, kept.reset_state()) {
    std::vector<Tensor> state = start;
    int64_t past = 0;
    for (const int64_t tokens : {3, 1, 1, 2, 1, 8, 1}) {
      const std::vector<Tensor> fed = feeds_for(tokens, past);
      std::vector<Tensor> all = fed;
      all.insert(all.end(), state.begin(), state.end());
      const std::vector<Tensor> expected = run(plain, all);
      // Once the state is given, and once it is read.
      const bool reads = tokens == 8;
      const std::vector<Tensor> actual =
          step(kept, tokens == 2 ? all : fed, {0, reads ? expected.size() - 1 : 0});
      EXPECT_TRUE(is_close(actual[0], expected[0])) << "after " << past;
      EXPECT_TRUE(is_close(actual[1], reads ? expected.back() : expected[0])) << "after " << past;
      state.assign(expected.begin() + 1, expected.end());
      past += tokens;
    }
  }
}

Dims cache_dims(const char* length) { return {batch(), 2, Dim::symbol(length), 4}; }
const std::vector<StateNames> two_caches = {{"y1", "keys"}, {"y2", "values"}};
std::vector<Tensor> empty_caches() { return {floats({3, 2, 0, 4}, {}), floats({3, 2, 0, 4}, {})}; }

void spelled_out_decoder(Net& n) {
  Variable& x = named_input(n, "x", cache_dims("tokens"));
  Variable& keys = n.concat({&named_input(n, "keys", cache_dims("past")), &x}, -2);
  Variable& values = n.concat({&named_input(n, "values", cache_dims("past")), &n("Tanh", x)}, 2);
  n.out(n("MatMul", n("Softmax", n("MatMul", x, n.transpose(keys, {0, 1, 3, 2}))), values));
  n.out(keys);
  n.out(values);
}

TEST(KeptState, ACacheThatIsConcatenatedGivesWhatFeedingItGives) {
  Random random;
  expect_same_as_by_hand(
      spelled_out_decoder, two_caches, empty_caches(),
      [&](int64_t tokens, int64_t /*past*/) { return std::vector{random.tensor({3, 2, tokens, 4})}; });
}

TEST(KeptState, TheCachesOfAttentionOperatorsGiveWhatFeedingThemGives) {
  for (const std::string_view type :
       {"Attention", "com.microsoft.MultiHeadAttention", "com.microsoft.GroupQueryAttention"}) {
    const bool is_grouped = type.ends_with("GroupQueryAttention");
    const auto build = [&](Net& n) {
      Variable& x = named_input(n, "x", {batch(), Dim::symbol("tokens"), 8});
      Variable& last_keys = n.in({batch()}, DType::int32);
      Variable& total = n.in({}, DType::int32);
      std::vector<Variable*> inputs = {&x, &n("Tanh", x), &n("Neg", x)};
      inputs.resize(operator_named(type).input_index("past_key"));
      inputs.insert(inputs.end(), {&named_input(n, "keys", cache_dims("past")),
                                   &named_input(n, "values", cache_dims("past"))});
      if (is_grouped) inputs.insert(inputs.end(), {&last_keys, &total});
      Attributes heads = {{type == "Attention" ? "q_num_heads" : "num_heads", 2}};
      if (is_grouped || type == "Attention") heads.set("kv_num_heads", 2);
      for (Variable* output : n.add_with_outputs(type, inputs, heads, {true, true, true})) n.out(*output);
    };
    Random random;
    expect_same_as_by_hand(build, two_caches, empty_caches(), [&](int64_t tokens, int64_t past) {
      const auto total = static_cast<double>(past + tokens);
      return std::vector{random.tensor({3, tokens, 8}), tensor_of(DType::int32, {3}, Values(3, total - 1)),
                         tensor_of(DType::int32, {}, {total})};
    });
  }
}

TEST(KeptState, ACacheThatAConvolutionReadsMayChangeLayout) {
  const auto build = [](Net& n) {
    Variable& x = n.conv(named_input(n, "x", {batch(), 2, Dim::symbol("tokens")}), 2);
    Variable& all = n.concat({&named_input(n, "seen", {batch(), 2, Dim::symbol("past")}), &x}, 2);
    n.out(n.conv(all, 3));
    n.out(all);
  };
  Random random;
  expect_same_as_by_hand(
      build, {{"y1", "seen"}}, {floats({3, 2, 0}, {})},
      [&](int64_t tokens, int64_t /*past*/) { return std::vector{random.tensor({3, 2, tokens})}; });
}

TEST(KeptState, RecurrentStateStartsAtZeroAndMayChangePlaces) {
  const auto build = [](Net& n) {
    Variable& x = named_input(n, "x", {batch(), 4});
    Variable& a = named_input(n, "a", {2, Dim::symbol("unnamed"), 4});
    Variable& b = named_input(n, "b", {2, batch(), 4});
    n.out(b);
    n.out(n("Tanh", n("Add", b, x)));
    n.out(a);
  };
  Random random;
  const Tensor zeros = floats({2, 3, 4}, Values(24));
  expect_same_as_by_hand(
      build, {{"y1", "a"}, {"y2", "b"}}, {zeros, zeros},
      [&](int64_t /*tokens*/, int64_t /*past*/) { return std::vector{random.tensor({3, 4})}; });
}

TEST(KeptState, AWindowThatSlidesStartsEmpty) {
  const auto build = [](Net& n) {
    Variable& x = named_input(n, "x", {Dim::symbol("tokens"), batch()});
    Variable& all = n.concat({&named_input(n, "seen", {Dim::symbol("past"), batch()}), &x}, 0);
    n.out(all);
    n.out(n.slice(all, 0, -4, INT64_MAX));
  };
  Random random;
  expect_same_as_by_hand(
      build, {{"y1", "seen"}}, {floats({0, 2}, {})},
      [&](int64_t tokens, int64_t /*past*/) { return std::vector{random.tensor({tokens, 2})}; });
}

TEST(KeptState, ABatchWithAnotherNameComesFromTheFeedThatItMeets) {
  for (const auto& [declared, size] : {std::pair{Dim::symbol("rows"), 2}, {Dim(2), 2}, {Dim(1), 1}}) {
    const auto build = [&](Net& n) {
      n.out(named_input(n, "unrelated", {Dim::symbol("count")}));
      Variable& x = named_input(n, "x", {declared, 4});
      n.out(n("Add", named_input(n, "h", {3, batch(), 4}), x));
    };
    Session session = session_of(build, {{"y1", "h"}});
    Random random;
    const Tensor unrelated = random.tensor({declared == 1 ? 1 : 5});
    EXPECT_EQ(step(session, {unrelated, random.tensor({size, 4})}, {1})[0].shape(), (Ints{3, size, 4}));
  }
}

TEST(KeptState, ACacheThatIsTakenForABatchMustBeFed) {
  const auto build = [](Net& n) {
    Variable& x = named_input(n, "x", {Dim::symbol("tokens")});
    Variable& all = n.concat({&named_input(n, "seen", {Dim::symbol("past")}), &x}, 0);
    n.out(n.add("Compress", {&all, &n("Greater", all, n.number(-1))}));
  };
  Session session = session_of(build, {{"y0", "seen"}});
  const Tensor x = floats({2}, {5, 6});
  EXPECT_THAT(error_of([&] { step(session, {x}, {0}); }), HasSubstr("Feed it on the first run"));
  step(session, {x, floats({0}, {})}, {0});
  EXPECT_EQ(values_of(step(session, {x}, {0})[0]), (Values{5, 6, 5, 6}));
}

TEST(KeptState, ARunThatFailsOrIsAbandonedLeavesItAlone) {
  Session session = session_of(spelled_out_decoder, two_caches);
  Random random;
  const Tensor first = random.tensor({1, 2, 2, 4});
  step(session, {first}, {0});
  EXPECT_THAT(error_of([&] { step(session, {random.tensor({3, 2, 1, 4})}, {0}); }),
              HasSubstr("\"keys\" has shape [1, 2, 2, 4], but the feeds have a batch of 3"));
  const size_t outputs[] = {0};
  session.begin(outputs);
  std::ranges::fill(session.feed(0, DType::float32, Ints{1, 2, 50, 4}).elements<float>(), 1.0F);
  EXPECT_FALSE(session.advance(0));
  EXPECT_TRUE(is_close(step(session, {floats({1, 2, 0, 4}, {})}, {1})[0], first, exact));
}

TEST(KeptState, NamesThatMakeNoStateAreRefused) {
  const auto error_for = [](const std::vector<StateNames>& names) {
    return error_of([&] { session_of(spelled_out_decoder, names); });
  };
  EXPECT_THAT(error_for({{"y9", "keys"}}), HasSubstr("no such output"));
  EXPECT_THAT(error_for({{"y1", "key"}}), HasSubstr("no such input"));
  EXPECT_THAT(error_for({{"y1", "keys"}, {"y2", "keys"}}), HasSubstr("another output is kept there"));
  const auto doubling = [](Net& n) {
    Variable& x = named_input(n, "x", {2});
    n.out(n.concat({&x, &x}, 0));
  };
  EXPECT_THAT(error_of([&] { session_of(doubling, {{"y0", "x"}}); }), HasSubstr("it is float32 [4]"));
}

#ifdef __EMSCRIPTEN__
TEST(KeptState, ACacheGrowsWhereItLies) {
  Session session = session_of(spelled_out_decoder, two_caches);
  Random random;
  for (const int64_t tokens : {1, 1000, 1}) step(session, {random.tensor({1, 2, tokens, 4})}, {0});
  const uint64_t before = session.stats().working_bytes;
  const void* keys = session.output(3).data;
  for (int token = 0; token < 5; ++token) {
    step(session, {random.tensor({1, 2, 1, 4})}, {0});
    EXPECT_EQ(session.output(3).data, keys);
  }
  EXPECT_EQ(session.stats().working_bytes, before);
}
#endif

}  // namespace
}  // namespace firecrest::test
