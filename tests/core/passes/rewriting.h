#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "core/passes/pipeline.h"
#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {

/// A graph under construction, with seeded weights.
struct Net : Builder {
  using Builder::Builder;

  Variable& in(Dims shape) { return input(graph(), std::move(shape)); }
  Variable& weights(Ints shape, double low = -1) {
    return constant(Constant(random.tensor(std::move(shape), DType::float32, low, 1)));
  }
  Variable& number(double value) { return scalar(value, DType::float32); }
  Variable& operator()(std::string_view type, Variable& x) { return add(type, {&x}); }
  Variable& operator()(std::string_view type, Variable& a, Variable& b) { return add(type, {&a, &b}); }
  /// Three wide, and keeps the size of its input.
  Variable& conv(Variable& x, int64_t channels) {
    Ints shape(x.shape()->size(), 3);
    shape[0] = channels;
    shape[1] = (*x.shape())[1].value();
    return add("Conv", {&x, &weights(shape)}, {{"pads", Ints(2 * shape.size() - 4, 1)}});
  }
  void out(Variable& value) { graph().add_output(concat({"y", graph().outputs().size()}), value); }

  Random random;
};

enum class Layout : uint8_t { as_written, channels_last };

/// The operators that are left after the passes, in order. The test fails unless the rewritten graph gives
/// the results of the original one, with each symbolic size at 2 and then at 3.
inline std::string rewritten(const std::function<void(Net&)>& build, Layout layout = Layout::as_written) {
  Graph original;
  Graph optimized;
  for (Graph* graph : {&original, &optimized}) {
    Net net(*graph);
    build(net);
  }
  optimize_graph(optimized);
  if (layout == Layout::channels_last) convert_to_channels_last(optimized);
  std::string types = join(optimized.sorted_operators(), " ", [](const Operator* op) { return op->type(); });

  Session before(std::move(original), nullptr, false);
  Session after(std::move(optimized), nullptr, false);
  Random random(99);
  for (const int64_t size : {2, 3}) {
    std::vector<Tensor> feeds;
    for (const Signature& signature : before.inputs()) {
      Ints shape;
      for (const Dim dim : *signature.type.shape) shape.push_back(dim.estimate(size));
      feeds.push_back(random.tensor(shape, signature.type.dtype));
    }
    const std::vector<Tensor> expected = run(before, feeds);
    const std::vector<Tensor> actual = run(after, feeds);
    for (size_t index = 0; index < expected.size(); ++index) {
      EXPECT_TRUE(is_close(actual[index], expected[index])) << "output " << index << " of " << types;
    }
  }
  return types;
}

inline Dim batch() { return Dim::symbol("batch"); }

}  // namespace firecrest::test
