#include "tools/cli/cast_tensor.h"

#include "core/ops/casts.h"

namespace firecrest::cli {

Tensor cast_tensor(const Tensor& from, DType dtype) {
  if (from.dtype() == dtype) return from;
  Tensor into(dtype, from.shape());
  firecrest::cast_tensor(from.view(), into.view(), /*saturate=*/true, PowerRounding::nearest);
  return into;
}

}  // namespace firecrest::cli
