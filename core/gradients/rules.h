#pragma once

#include "core/gradients/gradient.h"
#include "core/gradients/value.h"

// The built-in rules, in a table to a family. They are no part of `OpDef`, so the lean binary links none.

namespace firecrest::gradients {

/// An operator, and the input whose gradient is asked for. Gradients of 16-bit floats are float32 on their
/// way, and all float values here have the dtype of `g`.
struct Site {
  const Operator& op;
  std::span<Variable* const> output_gradients;
  /// The gradient of the first output.
  Value g;
  Value y;
  size_t index = 0;
  /// The input at `index`.
  Value x;
  /// For a rule to keep what it has made for an earlier input.
  mutable std::vector<Variable*> kept;

  /// Nothing where it is left out.
  Value in(size_t input) const;
  /// The same, in its own dtype.
  Value raw(size_t input) const { return {g.builder(), op.optional_input(input)}; }
  const Attributes& attributes() const { return op.attributes(); }
  double real(std::string_view name) const { return attributes().real(name); }
  int64_t integer(std::string_view name) const { return attributes().integer(name); }
};

struct BuiltInRule {
  std::string_view type;
  /// The gradient of one input, or nothing for zeros. That of an elementwise operator has the shape of the
  /// result, and is summed over broadcasts by the caller. Null for a step function, which ends a path.
  Value (*gradient)(const Site&);
};

std::span<const BuiltInRule> elementwise_rules();
std::span<const BuiltInRule> product_rules();
std::span<const BuiltInRule> window_rules();
std::span<const BuiltInRule> normalization_rules();
std::span<const BuiltInRule> reduction_rules();
std::span<const BuiltInRule> movement_rules();

/// Null where there is none.
const BuiltInRule* find_rule(std::string_view type);

/// The operator in simpler ones: its own decomposition, or one that serves only for gradients. May be null.
OpDef::Decompose find_decomposition(const OpDef& def);

}  // namespace firecrest::gradients
