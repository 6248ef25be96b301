#include "core/passes/include_graph.h"

#include "core/graph/copy.h"

namespace firecrest {

std::vector<Variable*> include_graph(Graph& into, const Graph& other, std::span<Variable* const> inputs) {
  std::vector<StandIn> stand_ins;
  for (const Variable* input : other.inputs()) {
    Variable* given = inputs[stand_ins.size()];
    check_replaceable(*input, *given);
    stand_ins.push_back({input, given});
  }
  std::vector<const Variable*> results;
  for (const GraphOutput& output : other.outputs()) results.push_back(output.variable);
  return copy_operators(other, stand_ins, results, into);
}

}  // namespace firecrest
