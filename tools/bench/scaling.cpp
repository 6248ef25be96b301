// Times the passes and the planner on generated graphs of two sizes. Prints a Markdown table, and fails where
// the time grows too much faster than the graph.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <limits>

#include "core/base/convert.h"
#include "core/ops/builder.h"
#include "core/passes/pipeline.h"
#include "core/plan/plan.h"

namespace firecrest {
namespace {

constexpr size_t small_size = 10'000;
constexpr size_t large_size = 100'000;
constexpr double max_ratio = 15;
constexpr int rounds = 3;

/// A graph that grows by one block at a time.
class Growing : public Builder {
 public:
  explicit Growing(Graph& graph)
      : Builder(graph),
        first(add("Tanh", {&graph.add_input("x", {DType::float32, Dims{Dim::symbol("n"), 4, 4, 4}})})) {}

  Variable& op(std::string_view type, Variable& a) { return add(type, {&a}); }
  Variable& op(std::string_view type, Variable& a, Variable& b) { return add(type, {&a, &b}); }
  /// No two are equal, so none are merged.
  Variable& weights(Ints shape) {
    const std::vector values(element_count(shape), 1 + 1e-6 * static_cast<double>(graph().variable_ids()));
    return constant(Constant(make_tensor(DType::float32, std::move(shape), values)));
  }
  Variable& conv(Variable& x) { return op("Conv", x, weights({4, 4, 1, 1})); }

  Variable& first;
  /// Joined by one Concat at the end.
  std::vector<Variable*> branches;
};

struct Family {
  const char* name;
  /// Adds a block after `x`, and gives what the next one starts from.
  Variable& (*block)(Growing& g, Variable& x);
};

constexpr Family families[] = {
    {"One chain",
     [](Growing& g, Variable& x) -> Variable& {
       return g.op("Tanh", g.op("Identity", g.op("Add", x, g.weights({4}))));
     }},
    {"Residual CNN",
     [](Growing& g, Variable& x) -> Variable& {
       Variable& inner = g.op("Relu", g.op("Mul", g.conv(x), g.weights({4, 1, 1})));
       return g.op("Sigmoid", g.op("Add", g.conv(inner), x));
     }},
    {"Attention with shape arithmetic",
     [](Growing& g, Variable& x) -> Variable& {
       Variable& rows =
           g.reshape(g.op("Add", g.op("MatMul", x, g.weights({4, 4})), g.weights({4})), {0, 16, 4});
       Variable& scores = g.op("Softmax", g.op("MatMul", rows, g.transpose(rows, {0, 2, 1})));
       return g.op("Add", x, g.op("Reshape", g.op("MatMul", scores, rows), g.op("Shape", x)));
     }},
    {"One value read by every block",
     [](Growing& g, Variable& x) -> Variable& {
       return g.op("Add", x, g.op("Mul", g.op("Exp", g.first), g.weights({4})));
     }},
    {"Readers that must move ahead",
     [](Growing& g, Variable& x) -> Variable& {
       g.branches.push_back(&g.op("MatMul", x, x));
       g.graph().add_output(concat({"y", g.branches.size()}), g.op("ReduceMax", x));
       return g.op("Tanh", x);
     }},
    {"Parallel branches into one Concat",
     [](Growing& g, Variable& x) -> Variable& {
       g.branches.push_back(&g.op("Tanh", g.conv(x)));
       return x;
     }},
    {"Transposes that cancel",
     [](Growing& g, Variable& x) -> Variable& {
       return g.transpose(g.op("Tanh", g.transpose(x, {0, 2, 3, 1})), {0, 3, 1, 2});
     }},
    {"Scales that fold into one layer",
     [](Growing& g, Variable& x) -> Variable& {
       return g.op("Mul", &x == &g.first ? g.conv(x) : x, g.weights({4, 1, 1}));
     }},
};

double milliseconds_for(const Family& family, size_t operators) {
  Graph graph;
  Growing g(graph);
  Variable* last = &g.first;
  while (graph.operator_count() < operators) last = &family.block(g, *last);
  g.branches.insert(g.branches.begin(), last);
  graph.add_output("y", g.add("Concat", g.branches, {{"axis", int64_t{1}}}));

  // Processor time, which other programs disturb less than the clock.
  const std::clock_t start = std::clock();
  optimize_graph(graph);
  convert_to_channels_last(graph);
  make_plan(graph);
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

bool report(const Family& family) {
  double small = std::numeric_limits<double>::infinity();
  double large = small;
  // In turn, so that a busy spell of the machine slows both.
  for (int round = 0; round < rounds; ++round) {
    // Equally long samples: the best of several short ones would find a quiet moment that no long one can.
    constexpr size_t repeats = large_size / small_size;
    double total = 0;
    for (size_t turn = 0; turn < repeats; ++turn) total += milliseconds_for(family, small_size);
    small = std::min(small, total / repeats);
    large = std::min(large, milliseconds_for(family, large_size));
  }
  const bool is_met = large <= max_ratio * small;
  std::printf("| %s | %.0f ms | %.0f ms | %.1f | %.0f: %s |\n", family.name, small, large, large / small,
              max_ratio, is_met ? "met" : "MISSED");
  std::fflush(stdout);
  return is_met;
}

}  // namespace
}  // namespace firecrest

int main() {
  std::puts("| Graph | 10,000 operators | 100,000 operators | Ratio | Limit |\n|---|---|---|---|---|");
  return std::ranges::count_if(firecrest::families, firecrest::report) == std::ssize(firecrest::families) ? 0
                                                                                                          : 1;
}
