#pragma once

#include <optional>
#include <utility>

#include "core/graph/graph.h"

// Small questions that rules ask of the graph.

namespace firecrest {

/// The number in a constant of one element, whose rank is too low to change the shape of `beside`.
std::optional<double> scalar_beside(const Variable& value, const Variable& beside);

/// Whether `scalar_beside` gives `expected`, to float32's precision.
bool is_scalar_near(const Variable& value, const Variable& beside, double expected);

/// The operands of a commutative operator in both orders, or none where `op` is null or of another type.
std::vector<std::pair<Variable*, Variable*>> either_order(const Operator* op, std::string_view op_type);

/// For each axis of a reduction's input, whether it is reduced, where that is known.
std::optional<std::vector<bool>> reduced_axes(const Operator& reduction);

/// The `perm` of a Transpose, also where it is the default. The input's rank must be known.
Ints permutation_of(const Operator& transpose);

}  // namespace firecrest
