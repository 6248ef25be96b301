#include "tools/cli/cast_tensor.h"

#include "core/ops/registry.h"

namespace firecrest::cli {

Tensor cast_tensor(const Tensor& from, DType dtype) {
  if (from.dtype() == dtype) return from;
  Tensor into(dtype, from.shape());
  const TensorView inputs[] = {from.view()};
  const TensorView outputs[] = {into.view()};
  if (outputs[0].count() == 0) return into;
  const OpDef& cast = operator_named("Cast");
  const Attributes attributes = {{"saturate", 1}, {"round_mode", "nearest"}};
  StringTable no_strings;
  cast.reference_kernel({cast, attributes, inputs, outputs, no_strings});
  return into;
}

}  // namespace firecrest::cli
