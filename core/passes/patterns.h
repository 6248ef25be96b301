#pragma once

#include <optional>
#include <utility>

#include "core/graph/graph.h"

// Small questions that rules ask of the graph.

namespace firecrest {

/// The most elements of a constant that a rule reads on the mere chance of a match.
inline constexpr int64_t max_inspected_elements = 4096;

/// The elements of a constant, which this loads.
std::vector<double> numbers_in(const Variable& constant);

/// Whether broadcasting with `operand` leaves the shape of `value` as it is, in every run.
bool broadcasts_into(const Variable& operand, const Variable& value);

/// The number that fills a small constant. Zeros of both signs are two numbers.
std::optional<double> uniform_value(const Variable& value);

/// The `uniform_value` of a constant that leaves the shape of `beside` as it is.
std::optional<double> scalar_beside(const Variable& value, const Variable& beside);

/// Whether just one operator reads the value, once, and it is no output of the graph.
bool is_read_once(const Variable& value);

/// The operands of a commutative operator in both orders, or none where `op` is null or of another type.
std::vector<std::pair<Variable*, Variable*>> either_order(const Operator* op, std::string_view op_type);

/// The contents of a small integer operand, where they are known, or `if_absent` where it is left out.
std::optional<Ints> known_ints(const Variable* operand, Ints if_absent = {});

/// The axes 0, 1, ... below `count`.
Ints leading_axes(size_t count);

/// For each axis of a reduction's input, whether it is reduced, where that is known.
std::optional<std::vector<bool>> reduced_axes(const Operator& reduction);

/// The `perm` of a Transpose, also where it is the default. The input's rank must be known.
Ints permutation_of(const Operator& transpose);

/// Whether the permutation moves only axes of size 1, and so leaves the bytes as they are.
bool keeps_bytes(DimSpan shape, IntSpan permutation);

/// A float32 value limited to constant bounds, with `low` below `high`.
struct Clamped {
  Variable* value;
  float low;
  float high;
};

/// Relu, and Clip, Max or Min with constant bounds. `op` may be null.
std::optional<Clamped> match_clamp(const Operator* op);

}  // namespace firecrest
