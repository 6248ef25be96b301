#pragma once

#include "core/base/tensor.h"

namespace firecrest::cli {

/// As the Cast operator does, so between any dtypes but strings.
Tensor cast_tensor(const Tensor& from, DType dtype);

inline constexpr DTypeSet inexact_dtypes = dtypes::floats | dtypes::float8s | DType::float4e2m1;

}  // namespace firecrest::cli
