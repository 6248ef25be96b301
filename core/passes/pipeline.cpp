#include "core/passes/pipeline.h"

#include "core/passes/driver.h"
#include "core/passes/rules.h"

namespace firecrest {
namespace {

using namespace rules;

/// Whatever a pass builds from constants is folded before the next rule sees it.
void run_pass(Graph& graph, std::initializer_list<Rule> own_rules) {
  std::vector<Rule> all = {
      {"fold_shape_arithmetic", fold_shape_arithmetic},
      {"remove_no_op", remove_no_op},
      {"fold_constants", fold_constants},
      {"merge_transposes", merge_transposes},
  };
  all.insert(all.end(), own_rules);
  rewrite(graph, all);
}

}  // namespace

void optimize_graph(Graph& graph) {
  // First alone, so that no Shape still reads a value that a fusion would swallow.
  run_pass(graph, {{"expand_composite", expand_composite}, {"split_variadic", split_variadic}});
  run_pass(graph, {
                      {"fuse_layer_norm", fuse_layer_norm, Swallowed::must_go},
                      {"fuse_layer_norm_affine", fuse_layer_norm_affine, Swallowed::must_go},
                      {"fuse_gelu", fuse_gelu, Swallowed::must_go},
                      {"make_linear", make_linear},
                      {"batch_norm_as_scale_and_shift", batch_norm_as_scale_and_shift},
                      {"fuse_scale", fuse_scale, Swallowed::must_go},
                      {"fuse_bias", fuse_bias, Swallowed::must_go},
                      {"fuse_residual", fuse_residual, Swallowed::must_go},
                      {"fuse_clamp", fuse_clamp, Swallowed::must_go},
                  });
  run_pass(graph, {{"square_by_multiplying", square_by_multiplying}});
}

void convert_to_channels_last(Graph& graph) {
  const Rule sinking[] = {
      {"window_to_channels_last", window_to_channels_last},
      {"remove_no_op", remove_no_op},
      {"fold_constants", fold_constants},
      {"merge_transposes", merge_transposes},
      {"sink_through_elementwise", sink_through_elementwise},
      {"sink_through_concat", sink_through_concat},
      {"sink_through_reduction", sink_through_reduction},
  };
  rewrite(graph, sinking);
  // Last, since a view no longer cancels against another Transpose.
  const Rule finishing[] = {{"transpose_as_view", transpose_as_view}};
  rewrite(graph, finishing);
}

}  // namespace firecrest
