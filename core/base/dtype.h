#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace firecrest {

/// Element types, numbered as in ONNX's TensorProto.DataType.
enum class DType : uint8_t {
  undefined = 0,
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  /// Stored as 32-bit handles into a StringTable, so kernels move and compare strings like numbers.
  string = 8,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  bfloat16 = 16,
  float8e4m3fn = 17,
  float8e4m3fnuz = 18,
  float8e5m2 = 19,
  float8e5m2fnuz = 20,
  uint4 = 21,
  int4 = 22,
  float4e2m1 = 23,
  float8e8m0 = 24,
  uint2 = 25,
  int2 = 26,
};

/// The name in the public interface, such as "float32" or "bool".
std::string_view dtype_name(DType dtype);
std::optional<DType> dtype_named(std::string_view name);

/// Throws for a number that is no supported ONNX type, such as a complex one.
DType dtype_numbered(int64_t onnx_number);

size_t bits_of(DType dtype);

/// The bytes of one element, for the dtypes that are not packed.
inline size_t bytes_of(DType dtype) { return bits_of(dtype) / 8; }

class DTypeSet {
 public:
  constexpr DTypeSet() = default;
  constexpr DTypeSet(DType dtype) : mask_(uint32_t{1} << static_cast<int>(dtype)) {}

  constexpr bool contains(DType dtype) const { return (mask_ & DTypeSet(dtype).mask_) != 0; }
  constexpr DTypeSet with(DTypeSet other) const {
    other.mask_ |= mask_;
    return other;
  }
  /// The only member, if there is just one.
  std::optional<DType> only() const;
  std::string to_string() const;

 private:
  uint32_t mask_ = 0;
};

constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) { return a.with(b); }
constexpr DTypeSet operator|(DType a, DType b) { return DTypeSet(a).with(b); }

namespace dtypes {
inline constexpr DTypeSet floats = DType::float16 | DType::bfloat16 | DType::float32 | DType::float64;
inline constexpr DTypeSet signed_integers = DType::int8 | DType::int16 | DType::int32 | DType::int64;
inline constexpr DTypeSet unsigned_integers = DType::uint8 | DType::uint16 | DType::uint32 | DType::uint64;
inline constexpr DTypeSet integers = signed_integers | unsigned_integers;
inline constexpr DTypeSet indices = DType::int32 | DType::int64;
inline constexpr DTypeSet numbers = floats | integers;
inline constexpr DTypeSet float8s = DType::float8e4m3fn | DType::float8e4m3fnuz | DType::float8e5m2 |
                                    DType::float8e5m2fnuz | DType::float8e8m0;
/// Several elements to a byte, the first in the lowest bits.
inline constexpr DTypeSet packed =
    DType::int4 | DType::uint4 | DType::float4e2m1 | DType::int2 | DType::uint2;
/// Every dtype whose elements can be moved as whole bytes.
inline constexpr DTypeSet unpacked = numbers | float8s | DType::boolean | DType::string;
inline constexpr DTypeSet all = unpacked | packed;
}  // namespace dtypes

}  // namespace firecrest
