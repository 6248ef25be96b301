#pragma once

#include "core/base/string_table.h"
#include "core/base/tensor.h"

namespace firecrest {

inline bool is_text_cast(DType from, DType to) {
  return from != to && (from == DType::string || to == DType::string);
}

/// Throws `unsupported_model` for such a cast that cannot be made. The lean binary makes none.
void check_text_cast(DType from, DType to);
void cast_text(const TensorView& from, const TensorView& into, StringTable& strings);

}  // namespace firecrest
