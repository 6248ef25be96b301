#include "tools/cli/measures.h"

#include <algorithm>

#include "core/plan/slots.h"
#include "core/shape/shape.h"

namespace firecrest::cli {
namespace {

/// The multiply-adds of an operator are the elements of `each` times the product of `summed`.
struct Work {
  const Variable& each;
  Dims summed;
};

Dims after_first_axis(const Variable& weights) {
  return {weights.shape()->begin() + 1, weights.shape()->end()};
}

Work convolution(const Operator& op) { return {op.output(), after_first_axis(op.input(1))}; }
Work transposed_convolution(const Operator& op) { return {op.input(0), after_first_axis(op.input(1))}; }
Work matrix_product(const Operator& op) { return {op.output(), {op.input(0).shape()->back()}}; }
Work gemm(const Operator& op) {
  return {op.output(), {(*op.input(0).shape())[op.attributes().flag("transA") ? 0 : 1]}};
}

struct Counter {
  std::string_view op_type;
  Work (*work)(const Operator&);
};
constexpr Counter counters[] = {
    {"Conv", convolution},
    {"FusedConv", convolution},
    {"ConvInteger", convolution},
    {"QuantizedConv", convolution},
    {"ConvTranspose", transposed_convolution},
    {"FusedConvTranspose", transposed_convolution},
    {"MatMul", matrix_product},
    {"Linear", matrix_product},
    {"MatMulInteger", matrix_product},
    {"QuantizedMatMul", matrix_product},
    {"com.microsoft.MatMulNBits", matrix_product},
    {"Gemm", gemm},
};

std::optional<double> flops_of(const Operator& op, const Counter& counter, bool is_in_body) {
  if (!op.input(0).shape() || !op.input(1).shape() || !op.output().shape()) return std::nullopt;
  auto [each, sizes] = counter.work(op);
  sizes.insert(sizes.end(), each.shape()->begin(), each.shape()->end());
  double flops = 2;
  for (const Dim size : sizes) {
    // A body's symbols are its own, and say nothing of the model's inputs.
    if (is_in_body ? !size.is_static() : !size.is_bindable()) return std::nullopt;
    flops *= static_cast<double>(std::max<int64_t>(size.estimate(1), 0));
  }
  return flops;
}

/// The graph's operators, and then those of its bodies.
template <typename Visit>
void visit_operators(const Graph& graph, Visit visit) {
  std::vector<const Graph*> graphs = {&graph};
  for (size_t next = 0; next < graphs.size(); ++next) {
    for (const Operator* op : graphs[next]->sorted_operators()) {
      visit(*op, next > 0);
      for (const Graph* body : op->bodies()) graphs.push_back(body);
    }
  }
}

}  // namespace

uint64_t estimate_working_bytes(const Graph& graph) {
  return estimate_memory(graph, make_plan(graph)).working_bytes;
}

Flops count_flops(const Graph& graph) {
  Flops flops;
  visit_operators(graph, [&](const Operator& op, bool is_in_body) {
    const Counter* counter = std::ranges::find(counters, op.type(), &Counter::op_type);
    if (counter == std::end(counters)) return;
    const std::optional<double> own = flops_of(op, *counter, is_in_body);
    flops.total += own.value_or(0);
    if (!own) ++flops.uncounted_operators;
  });
  return flops;
}

bool has_dynamic_sizes(const Graph& graph) {
  return std::ranges::any_of(graph.inputs(), [](const Variable* input) {
    return !input->shape() || !static_sizes(*input->shape());
  });
}

}  // namespace firecrest::cli
