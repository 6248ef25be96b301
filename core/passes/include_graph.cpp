#include "core/passes/include_graph.h"

#include "core/graph/copy.h"
#include "core/passes/size_check.h"

namespace firecrest {
namespace {

/// The included graph may rely on its input's fixed sizes, so a run that brings others must fail.
Variable& with_sizes_of(const Variable& input, Variable& given, Graph& graph) {
  if (!input.type().is_tensor() || !input.shape() || !given.shape()) return given;
  Builder b(graph, concat({input.name(), " must be ", input.type().to_string()}));
  Variable* checked = &given;
  for (int64_t axis = 0; axis < std::ssize(*input.shape()); ++axis) {
    const Dim size = (*input.shape())[axis];
    if (!size.is_static() || size == (*given.shape())[axis]) continue;
    checked = &with_checked_size(*checked, axis, b.ints({size.value()}), b);
  }
  return *checked;
}

}  // namespace

std::vector<Variable*> include_graph(Graph& into, const Graph& other, std::span<Variable* const> inputs) {
  std::vector<StandIn> stand_ins;
  for (const Variable* input : other.inputs()) {
    Variable* given = inputs[stand_ins.size()];
    check_replaceable(*input, *given);
    stand_ins.push_back({input, &with_sizes_of(*input, *given, into)});
  }
  std::vector<const Variable*> results;
  for (const GraphOutput& output : other.outputs()) results.push_back(output.variable);
  return copy_operators(other, stand_ins, results, into);
}

}  // namespace firecrest
