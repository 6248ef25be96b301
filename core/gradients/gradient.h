#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/ops/builder.h"

namespace firecrest {

/// What a gradient rule is given. The operator and all values are those of the graph that is being built.
struct Backward {
  const Operator& op;
  /// For each output; null where no result depends on it. At least one is there.
  std::span<Variable* const> output_gradients;
  /// For each input, whether its gradient is needed.
  const std::vector<bool>& wanted;
};

/// Gives a gradient for each wanted input, with that input's dtype and shape. Null stands for zeros.
using GradientRule = std::function<std::vector<Variable*>(const Backward&, Builder&)>;

/// A value, and the name from which that of its gradient is made.
struct NamedValue {
  std::string name;
  const Variable* variable;
};

struct GradientRequest {
  std::vector<NamedValue> of;
  /// Inputs, constants or inner values.
  std::vector<NamedValue> wrt;
  /// Asked before the built-in rules. It gives an empty rule for an operator that it does not know.
  std::function<GradientRule(const OpDef&)> custom_rule;
};

/// A copy of the graph with a further input `<name>_grad` for each of `of`, and a further output
/// `<name>_grad` for each of `wrt`. Throws `invalid_edit`, naming them all, for operators on the way that
/// have no gradient.
Graph gradient_graph(const Graph& graph, const GradientRequest& request);

}  // namespace firecrest
