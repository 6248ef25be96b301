#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

/// Adds operators by name. Rules, decompositions and opset upgrades write their results with it.
class Builder {
 public:
  /// New operators take `name`, so that messages and profiles point at the node that they came from.
  explicit Builder(Graph& graph, std::string name = "") : graph_(graph), name_(std::move(name)) {}

  /// A new operator's first output. An optional input that is left out is null.
  Variable& add(std::string_view op_type, std::vector<Variable*> inputs, Attributes attributes = {});
  /// A new operator's outputs, which are null where not wanted.
  std::vector<Variable*> add_with_outputs(std::string_view op_type, std::vector<Variable*> inputs,
                                          Attributes attributes, const std::vector<bool>& wanted);
  /// An operator like `original`, with the same outputs wanted, on other inputs and attributes.
  Replacement copy(const Operator& original, std::vector<Variable*> inputs, Attributes attributes);

  Variable& constant(Constant value) { return graph_.add_constant(std::move(value)); }
  /// An int64 constant of rank 1.
  Variable& ints(const Ints& values);
  Variable& scalar(double value, DType dtype);

  Variable& transpose(Variable& data, Ints permutation);
  /// `shape` is read as by Reshape: 0 copies a size, and -1 takes what is left.
  Variable& reshape(Variable& data, const Ints& shape) { return add("Reshape", {&data, &ints(shape)}); }
  /// The value itself where it has that dtype.
  Variable& cast(Variable& data, DType dtype);
  Variable& unsqueeze(Variable& data, const Ints& axes) { return add("Unsqueeze", {&data, &ints(axes)}); }
  Variable& squeeze(Variable& data, const Ints& axes) { return add("Squeeze", {&data, &ints(axes)}); }
  Variable& concat(std::vector<Variable*> parts, int64_t axis);
  /// From `start` to before `end` along one axis.
  Variable& slice(Variable& data, int64_t axis, int64_t start, int64_t end);
  /// The size of an axis, in an int64 tensor of shape [1].
  Variable& size_of(Variable& data, int64_t axis);

  Graph& graph() const { return graph_; }

 private:
  Graph& graph_;
  std::string name_;
};

}  // namespace firecrest
