#include "core/passes/graph_totals.h"

namespace firecrest {
namespace {

/// It goes by id, since sorting a large graph costs more than all the rest.
uint64_t sum_over_bodies(const Graph& graph, uint64_t (*total_of)(const Graph&)) {
  uint64_t sum = 0;
  for (size_t id = 0; id < graph.operator_ids(); ++id) {
    const Operator& op = graph.operator_with_id(id);
    if (op.is_removed()) continue;
    for (const Graph* body : op.bodies()) sum += total_of(*body);
  }
  return sum;
}

}  // namespace

uint64_t count_operators(const Graph& graph) {
  return graph.operator_count() + sum_over_bodies(graph, count_operators);
}

uint64_t bytes_of_constants(const Graph& graph) {
  uint64_t bytes = sum_over_bodies(graph, bytes_of_constants);
  for (size_t id = 0; id < graph.variable_ids(); ++id) {
    const Variable& value = graph.variable_with_id(id);
    if (value.constant() && value.is_read()) bytes += byte_size(value.dtype(), value.constant()->shape());
  }
  return bytes;
}

}  // namespace firecrest
