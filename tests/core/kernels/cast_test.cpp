#include "core/kernels/cast.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "core/base/half.h"
#include "core/kernels/small_floats.h"

namespace firecrest {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <typename To, typename From>
std::vector<To> cast_all(DType from_dtype, const std::vector<From>& from, DType to_dtype) {
  std::vector<To> into(from.size());
  cast_elements(from_dtype, reinterpret_cast<const std::byte*>(from.data()), from.size(), to_dtype,
                reinterpret_cast<std::byte*>(into.data()));
  return into;
}

int encode(DType dtype, double value, bool saturate = true, PowerRounding rounding = PowerRounding::up) {
  return encode_small_float(dtype, value, saturate, rounding);
}

TEST(CastElements, WidensEveryFloat16) {
  std::vector<uint16_t> halves;
  std::vector<uint32_t> expected;
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    halves.push_back(bits);
    expected.push_back(std::bit_cast<uint32_t>(Float16{halves.back()}.to_float()));
  }
  EXPECT_TRUE(cast_all<uint32_t>(DType::float16, halves, DType::float32) == expected);
}

TEST(CastElements, RoundsToFloat16AtAndBesideEveryTie) {
  std::vector<float> values = {0.0F, -0.0F, 65519.996F, 65520.0F, -1e30F, 1e-40F, INFINITY, -INFINITY, NAN};
  for (uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const float tie = (Float16{bits}.to_float() + Float16{static_cast<uint16_t>(bits + 1)}.to_float()) / 2;
    values.insert(values.end(), {tie, -std::nextafter(tie, 0.0F), std::nextafter(tie, INFINITY)});
  }
  std::vector<uint16_t> expected;
  expected.reserve(values.size());
  for (const float value : values) expected.push_back(Float16::nearest(value).bits);
  EXPECT_TRUE(cast_all<uint16_t>(DType::float32, values, DType::float16) == expected);
}

TEST(CastElements, TruncatesFloatsAndSaturatesThoseBeyondInt64) {
  const std::vector<float> values = {-2.9F, 2.9F, NAN, 1e30F, -INFINITY};
  EXPECT_EQ(cast_all<int64_t>(DType::float32, values, DType::int64),
            (std::vector<int64_t>{-2, 2, 0, INT64_MAX, INT64_MIN}));
}

TEST(SmallFloats, EveryNumberSurvivesDecodingAndEncoding) {
  struct Kind {
    DType dtype;
    int patterns;
    int nans;
    double largest;
  };
  for (const Kind& kind : {Kind{DType::float8e4m3fn, 256, 2, 448}, Kind{DType::float8e4m3fnuz, 256, 1, 240},
                           Kind{DType::float8e5m2, 256, 6, 57344}, Kind{DType::float8e5m2fnuz, 256, 1, 57344},
                           Kind{DType::float8e8m0, 256, 1, 0x1p127}, Kind{DType::float4e2m1, 16, 0, 6}}) {
    SCOPED_TRACE(dtype_name(kind.dtype));
    int nans = 0;
    for (int bits = 0; bits < kind.patterns; ++bits) {
      const double value = decode_small_float(kind.dtype, bits);
      if (std::isnan(value)) {
        ++nans;
      } else {
        EXPECT_EQ(encode(kind.dtype, value, false), bits);
      }
    }
    EXPECT_EQ(nans, kind.nans);
    EXPECT_EQ(decode_small_float(kind.dtype, encode(kind.dtype, infinity)), kind.largest);
  }
}

TEST(SmallFloats, OverflowWithoutSaturationIsInfinityWhereThereIsOneAndOtherwiseNan) {
  EXPECT_EQ(encode(DType::float8e5m2, -1e6, false), 0xfc);
  EXPECT_EQ(encode(DType::float8e4m3fn, 464, false), 0x7e);
  EXPECT_EQ(encode(DType::float8e4m3fn, 465, false), 0x7f);
  EXPECT_EQ(encode(DType::float8e4m3fnuz, -1e6, false), 0x80);
  EXPECT_EQ(encode(DType::float8e8m0, 0, false), 0xff);
}

TEST(SmallFloats, ATinyNegativeNumberIsZeroWhereNegativeZeroWouldBeNan) {
  EXPECT_EQ(encode(DType::float8e5m2fnuz, -1e-9), 0);
  EXPECT_EQ(encode(DType::float8e5m2, -1e-9), 0x80);
}

TEST(SmallFloats, PowersOfTwoRoundAsAsked) {
  EXPECT_EQ(encode(DType::float8e8m0, 1.25, true, PowerRounding::up), 128);
  EXPECT_EQ(encode(DType::float8e8m0, 1.25, true, PowerRounding::nearest), 127);
  EXPECT_EQ(encode(DType::float8e8m0, 1.5, true, PowerRounding::nearest), 128);
  EXPECT_EQ(encode(DType::float8e8m0, 1.99, true, PowerRounding::down), 127);
}

}  // namespace
}  // namespace firecrest
