#include "tests/core/passes/rewriting.h"

#include <cmath>

#include "core/cpu/cpu_backend.h"
#include "tests/support/fuzz_seeds.h"

namespace firecrest::test {
namespace {

testing::AssertionResult has_same_signs(const Tensor& actual, const Tensor& expected) {
  const Values got = values_of(actual);
  const Values want = values_of(expected);
  for (size_t i = 0; i < got.size(); ++i) {
    if (!std::isnan(want[i]) && std::signbit(got[i]) != std::signbit(want[i]))
      return testing::AssertionFailure() << "element " << i << " is " << got[i] << ", expected " << want[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace

std::string rewritten(const std::function<void(Net&)>& build, Layout layout) {
  Graph original;
  Graph optimized;
  Net net(original);
  build(net);
  Net twin(optimized);
  build(twin);
  optimize_graph(optimized);
  if (layout == Layout::channels_last) convert_to_channels_last(optimized);
  if (layout == Layout::tuned) tune_graph(optimized, true);
  std::string types = join(optimized.sorted_operators(), " ", [](const Operator* op) { return op->type(); });
  keep_as_seed(original);
  keep_as_seed(optimized);

  Session before(std::move(original), nullptr, false);
  std::unique_ptr<Backend> backend;
#ifdef __EMSCRIPTEN__
  if (layout == Layout::tuned) backend = make_cpu_backend(1);
#endif
  Session after(std::move(optimized), std::move(backend), false);
  Random random(99);
  const auto compare = [&](int64_t size, std::optional<float> first) {
    std::vector<Tensor> feeds;
    for (const Signature& signature : before.inputs()) {
      Ints shape;
      for (const Dim dim : *signature.type.shape) shape.push_back(dim.estimate(size));
      const Tensor& feed =
          feeds.emplace_back(random.tensor(shape, signature.type.dtype, -net.feed_range, net.feed_range));
      if (first && feed.dtype() == DType::float32 && element_count(shape) > 0)
        feed.elements<float>()[0] = *first;
    }
    const std::vector<Tensor> expected = run(before, feeds);
    const std::vector<Tensor> actual = run(after, feeds);
    for (size_t index = 0; index < expected.size(); ++index) {
      testing::AssertionResult agrees =
          is_close(actual[index], expected[index], net.is_exact ? exact : Tolerance());
      if (agrees && net.is_exact) agrees = has_same_signs(actual[index], expected[index]);
      EXPECT_TRUE(agrees) << "output " << index << " of " << types
                          << (first ? " fed " + std::to_string(*first) : "");
    }
  };
  compare(2, std::nullopt);
  compare(3, std::nullopt);
  for (const float first : {NAN, INFINITY, -INFINITY, -0.0F, 0.0F}) compare(2, first);
  return types;
}

}  // namespace firecrest::test
