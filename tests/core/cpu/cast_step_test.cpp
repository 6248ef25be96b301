#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

constexpr DType tuned_dtypes[] = {DType::boolean, DType::uint8,   DType::int8,     DType::uint16,
                                  DType::int16,   DType::uint32,  DType::int32,    DType::uint64,
                                  DType::int64,   DType::float16, DType::bfloat16, DType::float32,
                                  DType::float64};

OperatorCase cast(const Tensor& value, DType to) {
  return {"Cast", {value}, {{"to", static_cast<int64_t>(to)}}};
}

TEST(CastStep, ConvertsBetweenAllNumbersAndBool) {
  Values values = {0, -0.0, 0.4, -0.6, 255, 256, 65520, 0x1p31, -0x1p31 - 512, 0x1p63, 1e30, -INFINITY, NAN};
  const Values more = values_of(Random().tensor({290}, DType::float64, -300, 300));
  values.insert(values.end(), more.begin(), more.end());
  for (const DType from : tuned_dtypes) {
    const Tensor input = tensor_of(from, {std::ssize(values)}, values);
    for (const DType to : tuned_dtypes) {
      EXPECT_TRUE(tuned_matches_reference(cast(input, to), exact))
          << dtype_name(from) << " to " << dtype_name(to);
    }
  }
}

TEST(CastStep, SharesLongTensorsBetweenThreads) {
  const Tensor input = Random().tensor({70001}, DType::int64, -1000, 1000);
  EXPECT_TRUE(tuned_matches_reference(cast(input, DType::float32), exact));
  EXPECT_TRUE(tuned_matches_reference(cast(input, DType::int16), exact));
}

}  // namespace
}  // namespace firecrest::test
