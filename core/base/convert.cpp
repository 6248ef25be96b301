#include "core/base/convert.h"

#include <cmath>
#include <limits>
#include <type_traits>

#include "core/base/error.h"
#include "core/base/half.h"

namespace firecrest {
namespace {

enum class Bool : uint8_t {};

/// A plain cast of an out-of-range float is undefined behaviour.
template <typename Integer>
Integer saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  return static_cast<Integer>(value);
}

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_same_v<From, Bool>) {
    return static_cast<To>(value != Bool{0});
  } else if constexpr (std::is_same_v<To, Bool>) {
    return static_cast<Bool>(value != 0);
  } else if constexpr (std::is_class_v<From>) {
    return convert<To>(value.to_float());
  } else if constexpr (std::is_class_v<To>) {
    return To::nearest(static_cast<double>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    return static_cast<To>(saturate<std::conditional_t<std::is_same_v<To, uint64_t>, To, int64_t>>(value));
  } else {
    return static_cast<To>(value);
  }
}

template <typename Visit>
void visit_storage(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::float32:
      return visit(float{});
    case DType::float64:
      return visit(double{});
    case DType::float16:
      return visit(Float16{});
    case DType::bfloat16:
      return visit(BFloat16{});
    case DType::int8:
      return visit(int8_t{});
    case DType::int16:
      return visit(int16_t{});
    case DType::int32:
      return visit(int32_t{});
    case DType::int64:
      return visit(int64_t{});
    case DType::uint8:
      return visit(uint8_t{});
    case DType::uint16:
      return visit(uint16_t{});
    case DType::string:
    case DType::uint32:
      return visit(uint32_t{});
    case DType::uint64:
      return visit(uint64_t{});
    case DType::boolean:
      return visit(Bool{});
    default:
      fail(ErrorCode::unsupported_model, {"Arithmetic on ", dtype_name(dtype), " is not supported."});
  }
}

}  // namespace

template <typename Wide>
void widen(DType dtype, const void* from, std::span<Wide> into) {
  visit_storage(dtype, [&]<typename Stored>(Stored) {
    for (size_t i = 0; i < into.size(); ++i) into[i] = convert<Wide>(static_cast<const Stored*>(from)[i]);
  });
}

template <typename Wide>
void narrow(std::span<const Wide> from, DType dtype, void* into) {
  visit_storage(dtype, [&]<typename Stored>(Stored) {
    for (size_t i = 0; i < from.size(); ++i) static_cast<Stored*>(into)[i] = convert<Stored>(from[i]);
  });
}

template void widen(DType, const void*, std::span<double>);
template void widen(DType, const void*, std::span<int64_t>);
template void widen(DType, const void*, std::span<uint64_t>);
template void narrow(std::span<const double>, DType, void*);
template void narrow(std::span<const int64_t>, DType, void*);
template void narrow(std::span<const uint64_t>, DType, void*);

}  // namespace firecrest
