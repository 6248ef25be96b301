#include "core/kernels/cast.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/base/convert.h"
#include "core/kernels/copy_bytes.h"

namespace firecrest {
namespace {

template <typename From, typename To>
To plain(From value) {
  return static_cast<To>(value);
}

/// To or from bool.
template <typename From, typename To>
To is_nonzero(From value) {
  return static_cast<To>(value != 0);
}

template <typename To>
To truncate(float value) {
  if (std::abs(value) < 0x1p63F) return static_cast<To>(static_cast<int64_t>(value));
  return static_cast<To>(value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0);
}

float from_float16(uint16_t half) {
  const uint32_t sign = (half & 0x8000U) << 16;
  const uint32_t magnitude = (half & 0x7fffU) << 13;
  const auto finite = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
  return std::bit_cast<float>(sign | (magnitude >= 0x0f800000 ? magnitude | 0x7f800000 : finite));
}

/// `Float16::nearest` without branches, so that it vectorises.
uint16_t to_float16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7fffffff;
  constexpr uint32_t rebias = (127 - 15) << 23;
  const uint32_t normal = (magnitude - rebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // Floats beside 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
  const uint32_t subnormal = std::bit_cast<uint32_t>(std::abs(value) + 0.5F) - std::bit_cast<uint32_t>(0.5F);
  const uint32_t number =
      magnitude < std::bit_cast<uint32_t>(0x1p-14F) ? subnormal : std::min(normal, 0x7c00U);
  return static_cast<uint16_t>((bits >> 16 & 0x8000) | (magnitude > 0x7f800000 ? 0x7e00 : number));
}

template <typename From, typename To>
[[gnu::always_inline]] inline void map(To (*convert)(From), const From* __restrict from, size_t count,
                                       To* __restrict into) {
  for (size_t i = 0; i < count; ++i) into[i] = convert(from[i]);
}

template <auto Convert>
void cast_directly(const std::byte* from, size_t count, std::byte* into) {
  [&]<typename From, typename To>(To (*)(From)) {
    map(Convert, reinterpret_cast<const From*>(from), count, reinterpret_cast<To*>(into));
  }(Convert);
}

struct DirectCast {
  DType from;
  DType to;
  void (*loop)(const std::byte* from, size_t count, std::byte* into);
};

/// The pairs that models run on large tensors: masks, indices, pixels and half-precision weights.
constexpr DirectCast direct_casts[] = {
    {DType::boolean, DType::float32, cast_directly<is_nonzero<uint8_t, float>>},
    {DType::boolean, DType::int64, cast_directly<is_nonzero<uint8_t, int64_t>>},
    {DType::uint8, DType::float32, cast_directly<plain<uint8_t, float>>},
    {DType::int8, DType::float32, cast_directly<plain<int8_t, float>>},
    {DType::int32, DType::float32, cast_directly<plain<int32_t, float>>},
    {DType::int32, DType::int64, cast_directly<plain<int32_t, int64_t>>},
    {DType::int64, DType::float32, cast_directly<plain<int64_t, float>>},
    {DType::int64, DType::int32, cast_directly<plain<int64_t, int32_t>>},
    {DType::int64, DType::boolean, cast_directly<is_nonzero<int64_t, uint8_t>>},
    {DType::float16, DType::float32, cast_directly<from_float16>},
    {DType::float32, DType::float16, cast_directly<to_float16>},
    {DType::float32, DType::boolean, cast_directly<is_nonzero<float, uint8_t>>},
    {DType::float32, DType::uint8, cast_directly<truncate<uint8_t>>},
    {DType::float32, DType::int32, cast_directly<truncate<int32_t>>},
    {DType::float32, DType::int64, cast_directly<truncate<int64_t>>},
};

template <typename Wide>
void cast_through(DType from_dtype, const std::byte* from, size_t count, DType to_dtype, std::byte* into) {
  std::array<Wide, 256> buffer;
  for (size_t done = 0; done < count; done += buffer.size()) {
    const std::span<Wide> wide(buffer.data(), std::min(buffer.size(), count - done));
    widen<Wide>(from_dtype, from + done * bytes_of(from_dtype), wide);
    narrow<Wide>(wide, to_dtype, into + done * bytes_of(to_dtype));
  }
}

}  // namespace

void cast_elements(DType from_dtype, const std::byte* from, size_t count, DType to_dtype, std::byte* into) {
  for (const DirectCast& direct : direct_casts) {
    if (direct.from == from_dtype && direct.to == to_dtype) return direct.loop(from, count, into);
  }
  if (from_dtype == to_dtype) {
    copy_bytes(from, count * bytes_of(to_dtype), into);
  } else if (dtypes::floats.contains(from_dtype)) {
    cast_through<double>(from_dtype, from, count, to_dtype, into);
  } else if (from_dtype == DType::uint64) {
    cast_through<uint64_t>(from_dtype, from, count, to_dtype, into);
  } else {
    cast_through<int64_t>(from_dtype, from, count, to_dtype, into);
  }
}

}  // namespace firecrest
