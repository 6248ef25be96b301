#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

enum class Role : uint8_t {
  /// Gives a new shape to bytes that exist already.
  view,
  /// A few numbers that follow from shapes and constants alone, computed as shapes are bound.
  shape_arithmetic,
  step,
};

struct PlannedOperator {
  const Operator* op;
  Role role;
  /// The root whose storage its first output takes over, for a step that works in place.
  const Variable* destroyed = nullptr;
};

enum class AliasMode : uint8_t {
  /// No step works in place.
  none,
  /// A step destroys only what it is the last to read as it is, such as a value with no other reader. That
  /// needs no search for cycles.
  fast,
  /// Other readers are also moved ahead of a step, where that closes no cycle and costs no memory.
  full,
};

/// What is decided once for a graph and holds for every shape: the order of work and who shares memory.
struct Plan {
  static constexpr size_t no_slot = SIZE_MAX;

  std::vector<PlannedOperator> order;
  /// Positions in `order`, the last being its size. All shapes of a segment can be bound before its first
  /// step runs; an operator whose shape depends on a step's data starts a new one.
  std::vector<size_t> segment_ends;
  /// By variable id: the variable that owns the storage, which is another one for a view.
  std::vector<const Variable*> roots;
  /// By variable id, for roots that are not constants.
  std::vector<size_t> slots;
  size_t slot_count = 0;

  const Variable& root_of(const Variable& value) const { return *roots[value.id()]; }
};

/// Whether the operator needs the contents of that input, and not only its shape.
inline bool reads_data(const Operator& op, size_t input) {
  return op.optional_input(input) && op.def().input_port(input).need != Need::shape_only;
}

/// Like `reads_data`, but a view only hands on the address of its first input.
inline bool reads_bytes(const Operator& op, size_t input) {
  return reads_data(op, input) && !(op.def().is_view && input == 0);
}

inline bool decides_shape(const Operator& op, size_t input) {
  return op.optional_input(input) && op.def().input_port(input).need == Need::data_for_shape;
}

/// The graph must outlive the plan, unchanged.
Plan make_plan(const Graph& graph, AliasMode mode = AliasMode::full);

}  // namespace firecrest
