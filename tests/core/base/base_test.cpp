#include <gmock/gmock.h>

#include <cmath>

#include "core/base/constant.h"
#include "core/base/half.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Half, EveryBitPatternSurvivesARoundTrip) {
  for (uint32_t pattern = 0; pattern <= 0xffff; ++pattern) {
    const auto bits = static_cast<uint16_t>(pattern);
    if (const float value = Float16{bits}.to_float(); !std::isnan(value)) {
      ASSERT_EQ(Float16::nearest(value).bits, bits);
    }
    if (const float value = BFloat16{bits}.to_float(); !std::isnan(value)) {
      ASSERT_EQ(BFloat16::nearest(value).bits, bits);
    }
  }
}

TEST(Half, RoundsToNearestEvenAndOverflowsToInfinity) {
  EXPECT_EQ(Float16::nearest(1).bits, 0x3c00);
  EXPECT_EQ(Float16::nearest(2049).to_float(), 2048);
  EXPECT_EQ(Float16::nearest(2051).to_float(), 2052);
  EXPECT_EQ(Float16::nearest(65519).to_float(), 65504);
  EXPECT_EQ(Float16::nearest(65520).to_float(), INFINITY);
  EXPECT_EQ(Float16::nearest(0x1p-25).bits, 0);
  EXPECT_EQ(Float16::nearest(0x1.01p-25).bits, 1);
  EXPECT_TRUE(std::isnan(Float16::nearest(NAN).to_float()));
  EXPECT_EQ(BFloat16::nearest(257).to_float(), 256);
}

TEST(Convert, FloatsBecomeIntegersWithoutUndefinedBehaviour) {
  const Tensor converted = tensor_of(DType::int64, {5}, {-2.9, 2.9, NAN, 1e30, -INFINITY});
  EXPECT_THAT(read_as<int64_t>(converted.view()), ElementsAre(-2, 2, 0, INT64_MAX, INT64_MIN));
  EXPECT_THAT(values_of(tensor_of(DType::boolean, {3}, {0, 0.5, NAN})), ElementsAre(0, 1, 1));
}

TEST(ByteSize, RoundsPackedElementsUpToAByte) {
  EXPECT_EQ(byte_size(DType::int4, Ints{5}), 3U);
  EXPECT_EQ(byte_size(DType::float32, Ints{}), 4U);
  EXPECT_EQ(byte_size(DType::float32, Ints{3, 0}), 0U);
}

TEST(ByteSize, RefusesNegativeAndOverflowingShapes) {
  EXPECT_THAT(error_of([] { byte_size(DType::float32, Ints{2, -1}); }),
              HasSubstr("[2, -1] has a negative size"));
  EXPECT_THAT(error_of([] { byte_size(DType::float32, Ints{1LL << 32, 1LL << 32}); }), HasSubstr("2 GiB"));
}

TEST(Constant, ALazyOneIsFilledOnlyWhenLoaded) {
  int fills = 0;
  const Constant lazy(DType::float32, {1}, [&](const TensorView& into) {
    into.elements<float>()[0] = static_cast<float>(++fills);
  });
  EXPECT_EQ(fills, 0);
  EXPECT_THAT(values_of(lazy.load()), ElementsAre(1));
  EXPECT_THAT(values_of(lazy.load()), ElementsAre(2));
}

TEST(StringTable, EqualTextsShareAHandleUntilTruncated) {
  StringTable table;
  const uint32_t kept = table.intern("kept");
  const size_t size = table.size();
  const uint32_t dropped = table.intern("dropped");
  EXPECT_EQ(table.intern("dropped"), dropped);
  table.truncate(size);
  EXPECT_EQ(table.intern("other"), dropped);
  EXPECT_NE(table.intern("dropped"), dropped);
  EXPECT_EQ(table.text(kept), "kept");
}

}  // namespace
}  // namespace firecrest::test
