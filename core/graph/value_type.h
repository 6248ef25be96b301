#pragma once

#include <optional>
#include <string>

#include "core/base/dtype.h"
#include "core/shape/dim.h"

namespace firecrest {

/// What the axes of a value mean, where an operator such as Conv has said so.
enum class AxisOrder : uint8_t { unspecified, channels_first, channels_last };

/// All that is known about a value before it is computed. For a sequence, dtype and shape are its items'.
struct ValueType {
  DType dtype = DType::undefined;
  /// Absent where even the rank is unknown.
  std::optional<Dims> shape;
  /// The contents of a small integer or bool tensor of rank 0 or 1. This carries shape arithmetic.
  std::optional<Dims> elements;
  AxisOrder order = AxisOrder::unspecified;
  bool is_sequence = false;
  bool is_optional = false;
  /// Set for a map, or a sequence of maps. `dtype` is then that of the values, and `shape` their number.
  DType key_dtype = DType::undefined;

  bool has_keys() const { return key_dtype != DType::undefined; }
  bool is_tensor() const { return !is_sequence && !is_optional && !has_keys(); }
  bool has_rank(size_t rank) const { return shape && shape->size() == rank; }
  /// Whether dtype and shape are of the kind for which `elements` may be given.
  bool can_hold_elements() const;
  /// "float32 [batch, 3]".
  std::string to_string() const;

  friend bool operator==(const ValueType&, const ValueType&) = default;
};

}  // namespace firecrest
