// The rewrites that depend on the backend.

#include "core/passes/folding_budget.h"
#include "core/passes/layout.h"
#include "core/passes/merging.h"
#include "core/passes/pipeline.h"
#include "core/passes/rules.h"

namespace firecrest {

using namespace rules;

void convert_to_channels_last(Graph& graph) {
  FoldingBudget budget;
  const auto fold = [&, first_new = graph.operator_ids()](const Operator& op, Builder& b) {
    // A layer needs its weights as a constant in the new layout, whatever has been spent.
    const bool lays_out = op.id() >= first_new && (op.is("Transpose") || op.def().is_view);
    return lays_out ? fold_constants(op, b) : budget.apply(fold_constants, op, b);
  };
  const auto rewrite_and_cancel = [&](Rule rule) {
    const auto share_transposes = [merge = MergeCommonSubexpressions()](const Operator& op,
                                                                        Builder& b) mutable {
      return op.is("Transpose") ? merge(op, b) : no_change;
    };
    const Rule rules[] = {std::move(rule),
                          {"global_pool_as_reduction", global_pool_as_reduction},
                          {"remove_no_op", remove_no_op},
                          {"fold_constants", fold},
                          {"merge_views", merge_views},
                          {"merge_transposes", merge_transposes},
                          {"share_transposes", share_transposes},
                          {"measure_before_transpose", measure_before_transpose}};
    rewrite(graph, rules);
  };
  rewrite_and_cancel({"window_to_channels_last", window_to_channels_last});
  const std::vector<bool> is_chosen = choose_channels_last(graph);
  rewrite_and_cancel({"run_channels_last", [&](const Operator& op, Builder& b) {
                        return op.id() < is_chosen.size() && is_chosen[op.id()] ? run_channels_last(op, b)
                                                                                : no_change;
                      }});
  // Last, since a view no longer cancels against another Transpose.
  rewrite_and_cancel({"transpose_as_view", transpose_as_view});
}

void tune_graph(Graph& graph, bool channels_last) {
  const Rule attention[] = {{"fuse_rotation", fuse_rotation},
                            {"fuse_attention", fuse_attention},
                            {"transpose_into_attention", transpose_into_attention}};
  rewrite(graph, attention);
  if (channels_last) convert_to_channels_last(graph);
  const Rule chains[] = {{"fuse_chain", fuse_chain}};
  rewrite(graph, chains);
}

}  // namespace firecrest
