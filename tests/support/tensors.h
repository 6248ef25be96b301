#pragma once

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "core/base/convert.h"

namespace firecrest::test {

using Values = std::vector<double>;

inline Tensor tensor_of(DType dtype, Ints shape, const Values& values) {
  EXPECT_EQ(element_count(shape), std::ssize(values));
  return make_tensor(dtype, std::move(shape), values);
}
inline Tensor floats(Ints shape, const Values& values) {
  return tensor_of(DType::float32, std::move(shape), values);
}
/// Exact for all of int64's range.
inline Tensor int64s(Ints shape, const Ints& values) {
  return make_tensor(DType::int64, std::move(shape), values);
}
inline Tensor int64s(const Ints& values) { return int64s({std::ssize(values)}, values); }

inline Values values_of(const Tensor& tensor) { return read_as<double>(tensor.view()); }
Tensor copy_of(const TensorView& view);

/// Seeded, and the same on every platform.
class Random {
 public:
  explicit Random(uint32_t seed = 1) : engine_(seed) {}

  /// From `low` to `high`, both included.
  int64_t integer(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % (high - low + 1));
  }
  /// Uniform between the bounds; integers and bools are rounded from that.
  Tensor tensor(Ints shape, DType dtype = DType::float32, double low = -1, double high = 1);

 private:
  std::mt19937 engine_;
};

/// Floats may differ by `absolute + relative * |expected|`. NaN matches NaN. Other dtypes must be equal.
struct Tolerance {
  double absolute = 1e-5;
  double relative = 1e-5;
};
inline constexpr Tolerance exact{0, 0};

/// Compares dtype, shape and elements.
testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected, Tolerance tolerance = {});

}  // namespace firecrest::test
