#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"

// How the values of If, Loop and Scan line up with those of their bodies:
//
//   operator inputs    controls, carried, scanned, captures
//   body inputs        counters, carried, scanned, captures
//   body outputs       conditions, carried, others
//   operator outputs   carried, others
//
// A Loop or Scan stacks the others over its trips. No output of the operator is ever left out.

namespace firecrest {

/// An axis along which an input is sliced or an output is stacked.
struct ScanAxis {
  int64_t axis = 0;
  bool is_reversed = false;
};

/// The sizes of the groups above.
struct FlowLayout {
  /// Throws where so many inputs cannot be divided as the attributes say.
  FlowLayout(const OpDef& def, const Attributes& attributes, size_t input_count);
  explicit FlowLayout(const Operator& op) : FlowLayout(op.def(), op.attributes(), op.inputs().size()) {}

  // Positions among a body's inputs.
  size_t first_scanned() const { return counters + carried; }
  size_t first_capture() const { return first_scanned() + scanned.size(); }
  size_t body_inputs() const { return first_capture() + captures; }
  /// The operator's input that goes to this one of a body.
  size_t source_of(size_t body_input) const { return body_input + controls - counters; }

  /// If's condition, or Loop's trip count and condition.
  size_t controls = 0;
  /// Loop's trip number and condition.
  size_t counters = 0;
  size_t conditions = 0;
  size_t carried = 0;
  std::vector<ScanAxis> scanned;
  size_t captures = 0;
};

/// For each of the outputs after the carried ones. Throws where Scan's attributes list another number.
std::vector<ScanAxis> stacking_axes(const Attributes& attributes, size_t count);

/// The type of each input of a body on its first trip, in the sizes of the graph around it. Loop's counters
/// are left undefined, since each body chooses their rank. Throws for inputs that no body can take.
std::vector<ValueType> entry_types(const FlowLayout& layout, std::span<const ValueType* const> inputs);
std::vector<ValueType> entry_types(const FlowLayout& layout, std::span<Variable* const> inputs);

/// The value of a condition, where it is known before a run.
std::optional<bool> known_condition(const ValueType& condition);

}  // namespace firecrest
