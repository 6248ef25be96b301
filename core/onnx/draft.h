#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/graph/graph.h"
#include "core/ops/builder.h"

namespace firecrest::onnx {

/// An operator on its way into the graph, still in the form of the opset that it was written for.
/// Nothing about it has been validated, so each accessor checks what it hands out.
struct Draft {
  Variable& input(size_t index) const;
  /// Refuses the node where the input's rank is unknown.
  const Dims& input_shape(size_t index) const;
  void add_input(size_t index, Variable& value);
  bool wants(size_t output) const { return output < wanted_outputs.size() && wanted_outputs[output]; }

  /// These remove an attribute and give its value.
  std::optional<int64_t> take_integer(std::string_view attribute);
  std::optional<float> take_real(std::string_view attribute);
  std::optional<Ints> take_ints(std::string_view attribute);

  Builder builder() const { return Builder(graph, name); }
  /// Adds the operator as it now stands, and sets `results`.
  void add_to_graph();
  /// For a valid old form that today's operators cannot express.
  [[noreturn]] void refuse(std::string_view form) const;
  [[noreturn]] void reject(std::initializer_list<Text> why) const;

  Graph& graph;
  const OpDef& def;
  std::string name;
  int64_t opset;
  std::vector<Variable*> inputs;
  Attributes attributes;
  std::vector<bool> wanted_outputs;
  /// The variable for each output. An upgrade that builds them itself ends the node's import.
  std::optional<std::vector<Variable*>> results;
};

}  // namespace firecrest::onnx
