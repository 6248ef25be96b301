#pragma once

#include "core/graph/inference.h"
#include "core/graph/late_values.h"

// What operators on sequences, optionals and maps share.
//
// The items of a sequence may differ in shape. So of a container's shape only the rank and the integer sizes
// say anything, and no other size passes between it and a tensor.

namespace firecrest {

/// The same container with these contents, of which nothing else is known.
inline ValueType kind_only(ValueType type) {
  type.shape.reset();
  type.elements.reset();
  type.order = AxisOrder::unspecified;
  return type;
}

/// Whether both are tensors, or the same kind of container.
bool is_same_kind(const ValueType& a, const ValueType& b);

/// What holds for a value of either shape.
std::optional<Dims> either_shape(std::optional<Dims> a, const std::optional<Dims>& b);

/// The shape with a new unknown for each size that is not an integer.
std::optional<Dims> integer_sizes_of(std::optional<Dims> shape);

/// The type of an input, which must be a tensor.
const ValueType& tensor_input(const Inference& in, size_t input);

/// Completes the definition of an operator that reads or writes containers.
inline OpDef& on_containers(OpDef& def) { return def.any_container().shapes_from_running(); }

/// Whether the operator moves values into, out of or between containers, or runs bodies.
bool handles_containers(const Operator& op);

Tensor owned_copy(const TensorView& tensor);
/// A container of a copy of the tensor.
SharedContainer wrap(const TensorView& tensor);
/// Sets the kernel's first output.
void write_output(const KernelCall& call, const TensorView& value);

/// The one element of a condition, count or position. `what` is the subject of the message if it has more.
int64_t single_value(const TensorView& tensor, std::string_view what);

/// A type as the value of an attribute: dtype, key dtype, whether it is a sequence, whether it has a rank,
/// and then its sizes, with -1 for one that varies.
Ints type_as_attribute(const ValueType& type);
ValueType type_in_attribute(IntSpan attribute);

}  // namespace firecrest
