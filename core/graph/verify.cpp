#include <algorithm>

#include "core/graph/graph.h"
#include "core/graph/validation.h"

namespace firecrest {

void verify(const Graph& graph) {
  std::vector<bool> available(graph.variable_ids());
  for (const Variable* input : graph.inputs()) available[input->id()] = true;
  const auto is_available = [&](const Variable& value) { return value.constant() || available[value.id()]; };

  for (const Operator* op : graph.sorted_operators()) {
    const auto require = [&](bool holds, std::string_view what) {
      if (!holds) fail(ErrorCode::internal, {op->describe(), " ", what, "."});
    };
    for (const Variable* input : op->inputs()) {
      require(!input || is_available(*input), "reads a value that is removed or depends on it");
      require(!input || !input->users().empty(), "is not among the users of its input");
    }
    try {
      check_inputs(op->def(), types_of(op->inputs()));
    } catch (const Error& error) {
      op->blame(error, ErrorCode::internal);
    }
    for (const Graph* body : op->bodies()) verify(*body);
    for (const Variable* output : op->outputs()) {
      if (!output) continue;
      require(output->producer() == op, "is not the producer of its output");
      for (const Use use : output->users()) {
        require(!use.op->is_removed() && use.op->optional_input(use.input) == output, "has a stale user");
      }
      available[output->id()] = true;
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    if (!is_available(*output.variable))
      fail(ErrorCode::internal, {"Nothing produces the output \"", output.name, "\"."});
  }
}

}  // namespace firecrest
