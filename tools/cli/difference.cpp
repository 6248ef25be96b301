#include "tools/cli/difference.h"

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "tools/cli/cast_tensor.h"

namespace firecrest::cli {
namespace {

std::string describe_tensor(const Tensor& tensor) {
  return concat({dtype_name(tensor.dtype()), " ", to_string(tensor.shape())});
}

template <typename Wide>
std::vector<Wide> elements_as(const Tensor& tensor, DType wide) {
  return read_as<Wide>((tensor.dtype() == DType::string ? tensor : cast_tensor(tensor, wide)).view());
}

class Tally {
 public:
  void add(const Tensor& expected, const Tensor& actual) {
    const std::vector<double> wanted = elements_as<double>(expected, DType::float64);
    if (inexact_dtypes.contains(expected.dtype())) {
      const std::vector<double> found = elements_as<double>(actual, DType::float64);
      for (size_t index = 0; index < wanted.size(); ++index) add_floats(wanted[index], found[index]);
      return;
    }
    // A double would lose the low bits of large integers.
    const auto wanted_bits = elements_as<uint64_t>(expected, DType::uint64);
    const auto found_bits = elements_as<uint64_t>(actual, DType::uint64);
    const uint64_t sign = expected.dtype() == DType::uint64 ? 0 : uint64_t{1} << 63;
    for (size_t index = 0; index < wanted.size(); ++index) {
      const auto [low, high] = std::minmax({wanted_bits[index] ^ sign, found_bits[index] ^ sign});
      if (low != high) ++unequal_;
      if (expected.dtype() != DType::string) add_error(wanted[index], static_cast<double>(high - low));
    }
  }

  Difference result() const {
    Difference difference = difference_;
    difference.relative_l2 = error_norm_ == 0 ? 0 : error_norm_ / norm_;
    if (unequal_ > 0) difference.mismatch = concat({"unequal elements: ", unequal_});
    if (non_finite_ > 0) difference.mismatch = concat({"NaN or infinity mismatches: ", non_finite_});
    return difference;
  }

 private:
  void add_floats(double wanted, double found) {
    if (std::isfinite(wanted) && std::isfinite(found)) {
      add_error(wanted, std::abs(wanted - found));
    } else if (wanted == found || (std::isnan(wanted) && std::isnan(found))) {
      ++difference_.shared_non_finite;
    } else {
      ++non_finite_;
    }
  }

  /// Sums of squares would overflow or vanish at the ends of float64's range.
  void add_error(double wanted, double error) {
    difference_.max_absolute = std::max(difference_.max_absolute, error);
    error_norm_ = std::hypot(error_norm_, error);
    norm_ = std::hypot(norm_, wanted);
  }

  Difference difference_;
  double norm_ = 0;
  double error_norm_ = 0;
  uint64_t unequal_ = 0;
  uint64_t non_finite_ = 0;
};

}  // namespace

Difference difference_between(const Container& expected, const Container& actual) {
  if (expected.present != actual.present || expected.items.size() != actual.items.size())
    return {.mismatch = concat({"B has ", describe_value(actual)})};
  Tally tally;
  for (size_t index = 0; index < expected.items.size(); ++index) {
    const Tensor& wanted = expected.items[index];
    const Tensor& found = actual.items[index];
    if (wanted.dtype() != found.dtype() || wanted.shape() != found.shape())
      return {.mismatch = concat({"B has ", describe_tensor(found)})};
    tally.add(wanted, found);
  }
  return tally.result();
}

std::string describe_value(const Container& value) {
  if (!value.present) return "no value";
  return value.items.size() == 1 ? describe_tensor(value.items[0]) : concat({value.items.size(), " tensors"});
}

}  // namespace firecrest::cli
