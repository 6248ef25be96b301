#include "core/graph/value_type.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/shape/shape.h"

namespace firecrest {

bool ValueType::can_hold_elements() const {
  // uint64 is left out because a Dim is signed.
  if (!is_tensor() || !(dtypes::integers | DType::boolean).contains(dtype) || dtype == DType::uint64)
    return false;
  return has_rank(0) ||
         (has_rank(1) && shape->front().is_static() && shape->front().value() <= max_shape_elements);
}

std::string ValueType::to_string() const {
  const std::string contents =
      has_keys() ? concat({"map from ", dtype_name(key_dtype), " to ", dtype_name(dtype)})
                 : concat({dtype_name(dtype), " ", shape ? firecrest::to_string(*shape) : "of any shape"});
  return concat({is_optional ? "optional " : "", is_sequence ? "sequence of " : "", contents});
}

}  // namespace firecrest
