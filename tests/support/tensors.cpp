#include "tests/support/tensors.h"

#include <algorithm>
#include <cmath>

namespace firecrest::test {

Tensor copy_of(const TensorView& view) {
  Tensor copy(view.dtype, {view.shape.begin(), view.shape.end()});
  std::ranges::copy(view.bytes(), copy.view().bytes().begin());
  return copy;
}

Tensor Random::tensor(Ints shape, DType dtype, double low, double high) {
  Values values(element_count(shape));
  for (double& value : values) {
    value = low + (high - low) * (static_cast<double>(engine_()) / 0x1p32);
    if (!dtypes::floats.contains(dtype)) value = std::round(value);
  }
  return make_tensor(dtype, std::move(shape), values);
}

testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected, Tolerance tolerance) {
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape()) {
    return testing::AssertionFailure()
           << "got " << dtype_name(actual.dtype()) << to_string(actual.shape()) << ", expected "
           << dtype_name(expected.dtype()) << to_string(expected.shape());
  }
  if (std::ranges::equal(actual.view().bytes(), expected.view().bytes())) return testing::AssertionSuccess();
  if (!dtypes::floats.contains(actual.dtype())) {
    const auto differing = std::ranges::mismatch(actual.view().bytes(), expected.view().bytes()).in1;
    return testing::AssertionFailure() << "byte " << differing - actual.view().bytes().begin() << " differs";
  }
  const Values got = values_of(actual);
  const Values want = values_of(expected);
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i] == want[i] || (std::isnan(got[i]) && std::isnan(want[i]))) continue;
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(want[i]);
    if (std::isfinite(want[i]) && std::abs(got[i] - want[i]) <= allowed) continue;
    return testing::AssertionFailure() << "element " << i << " is " << got[i] << ", expected " << want[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace firecrest::test
