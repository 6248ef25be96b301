#pragma once

#include <cstdint>

#include "core/base/dtype.h"

// The floats of eight and four bits, by the rules of ONNX's Cast.

namespace firecrest {

inline constexpr DTypeSet small_floats = dtypes::float8s | DType::float4e2m1;

/// How float8e8m0, which holds only powers of two, rounds. Every other kind rounds to nearest even.
enum class PowerRounding : uint8_t { up, down, nearest };

double decode_small_float(DType dtype, uint8_t bits);

/// A value out of range becomes the nearest finite one if `saturate`, and otherwise infinity or NaN.
/// float4e2m1 has neither, so it always saturates.
uint8_t encode_small_float(DType dtype, double value, bool saturate, PowerRounding rounding);

}  // namespace firecrest
