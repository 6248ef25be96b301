#include "core/ops/text_casts.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/edition.h"

namespace firecrest {
namespace {

/// Eight digits, as in ONNX Runtime. Pipelines look such texts up in tables.
std::string spell(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-INF" : "INF";
  char text[32];
  return {text, static_cast<size_t>(std::snprintf(text, sizeof text, "%.8g", value))};
}

[[maybe_unused]] void write_texts(const TensorView& from, uint32_t* handles, StringTable& strings) {
  if (dtypes::floats.contains(from.dtype)) {
    for (const double value : read_as<double>(from)) *handles++ = strings.intern(spell(value));
  } else if (from.dtype == DType::uint64) {
    for (const uint64_t value : read_as<uint64_t>(from)) *handles++ = strings.intern(std::to_string(value));
  } else {
    for (const int64_t value : read_as<int64_t>(from)) *handles++ = strings.intern(concat({value}));
  }
}

[[maybe_unused]] void read_text(const std::string& text, DType dtype, void* into) {
  const auto is_used_up = [&](const char* end) {
    return end != text.data() && text.find_first_not_of(" \t\r\n", end - text.data()) == std::string::npos;
  };
  char* end = nullptr;
  // A double would round a long integer.
  const uint64_t integer = std::strtoull(text.c_str(), &end, 10);
  if (dtypes::integers.contains(dtype) && is_used_up(end))
    return narrow<uint64_t>({&integer, 1}, dtype, into);
  const double real = std::strtod(text.c_str(), &end);
  if (!is_used_up(end)) reject({"The text \"", text, "\" is not a number."});
  narrow<double>({&real, 1}, dtype, into);
}

}  // namespace

void check_text_cast(DType from, DType to) {
  if (is_full_edition && (dtypes::numbers | DType::boolean).contains(from == DType::string ? to : from))
    return;
  fail(ErrorCode::unsupported_model,
       {"A cast from ", dtype_name(from), " to ", dtype_name(to), " is not supported."});
}

void cast_text(const TensorView& from, const TensorView& into, StringTable& strings) {
  if constexpr (is_full_edition) {
    if (into.dtype == DType::string) return write_texts(from, into.elements<uint32_t>().data(), strings);
    std::byte* next = into.bytes().data();
    for (const uint32_t handle : from.elements<uint32_t>()) {
      read_text(std::string(strings.text(handle)), into.dtype, next);
      next += bytes_of(into.dtype);
    }
  }
}

}  // namespace firecrest
