#include "core/base/dtype.h"

#include <array>
#include <bit>
#include <vector>

#include "core/base/error.h"

namespace firecrest {
namespace {

struct Traits {
  std::string_view name;
  uint8_t bits;
};

constexpr std::array<Traits, 27> traits = {{
    {"undefined", 0},      {"float32", 32},  {"uint8", 8},        {"int8", 8},           {"uint16", 16},
    {"int16", 16},         {"int32", 32},    {"int64", 64},       {"string", 32},        {"bool", 8},
    {"float16", 16},       {"float64", 64},  {"uint32", 32},      {"uint64", 64},        {"complex64", 0},
    {"complex128", 0},     {"bfloat16", 16}, {"float8e4m3fn", 8}, {"float8e4m3fnuz", 8}, {"float8e5m2", 8},
    {"float8e5m2fnuz", 8}, {"uint4", 4},     {"int4", 4},         {"float4e2m1", 4},     {"float8e8m0", 8},
    {"uint2", 2},          {"int2", 2},
}};

}  // namespace

std::string_view dtype_name(DType dtype) { return traits[static_cast<size_t>(dtype)].name; }

std::optional<DType> dtype_named(std::string_view name) {
  for (size_t number = 0; number < traits.size(); ++number) {
    if (traits[number].bits != 0 && traits[number].name == name) return static_cast<DType>(number);
  }
  return std::nullopt;
}

DType dtype_numbered(int64_t onnx_number) {
  if (onnx_number <= 0 || onnx_number >= std::ssize(traits)) {
    fail(ErrorCode::unsupported_model, {"The element type numbered ", onnx_number, " is unknown."});
  }
  const Traits& found = traits[onnx_number];
  if (found.bits == 0)
    fail(ErrorCode::unsupported_model, {"The element type ", found.name, " is not supported."});
  return static_cast<DType>(onnx_number);
}

size_t bits_of(DType dtype) { return traits[static_cast<size_t>(dtype)].bits; }

std::optional<DType> DTypeSet::only() const {
  if (!std::has_single_bit(mask_)) return std::nullopt;
  return static_cast<DType>(std::countr_zero(mask_));
}

std::string DTypeSet::to_string() const {
  std::vector<DType> members;
  for (size_t number = 0; number < traits.size(); ++number) {
    if (contains(static_cast<DType>(number))) members.push_back(static_cast<DType>(number));
  }
  return join(members, ", ", dtype_name);
}

}  // namespace firecrest
