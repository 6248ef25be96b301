#pragma once

#include <functional>
#include <string>

#include "core/passes/pipeline.h"
#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {

/// A graph under construction, with seeded weights.
struct Net : Builder {
  using Builder::Builder;

  Variable& in(Dims shape, DType dtype = DType::float32) { return input(graph(), std::move(shape), dtype); }
  Variable& weights(Ints shape, double low = -1) {
    return constant(Constant(random.tensor(std::move(shape), DType::float32, low, 1)));
  }
  Variable& filled(Ints shape, double value, DType dtype = DType::float32) {
    const Values values(element_count(shape), value);
    return constant(Constant(make_tensor(dtype, std::move(shape), values)));
  }
  Variable& clip(Variable& x, double low, double high) {
    return add("Clip", {&x, &number(low), &number(high)});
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
  void out(Variable& value) { graph().add_output(firecrest::concat({"y", graph().outputs().size()}), value); }

  Random random;
  /// Feeds lie within this of 0.
  double feed_range = 1;
  /// Whether results must stay the same to the last bit and the sign of a zero.
  bool is_exact = false;
};

enum class Layout : uint8_t {
  as_written,
  channels_last,
  /// With all of the backend's rewrites. In WebAssembly the result runs on the tuned steps.
  tuned,
};

/// The operators that are left after the passes, in order. The test fails unless the rewritten graph gives
/// the results of the original one: with each symbolic size at 2 and then at 3, and with each of NaN, the
/// infinities and the zeros as the first element of every float32 feed.
std::string rewritten(const std::function<void(Net&)>& build, Layout layout = Layout::as_written);

inline Dim batch() { return Dim::symbol("batch"); }

}  // namespace firecrest::test
