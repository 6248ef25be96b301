#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/passes/driver.h"

namespace firecrest {

/// Rules with one purpose, which users can skip by name.
struct Pass {
  std::string_view name;
  std::string_view description;
  std::vector<Rule> rules;
  /// For what no rule can do, as it is not about one operator. It runs before the rules.
  void (*on_whole_graph)(Graph&, RewriteCount&) = nullptr;
};

/// The passes of `optimize_graph`.
std::span<const Pass> all_passes();

struct PassOptions {
  /// Names of passes, or of single rules.
  std::vector<std::string> skipped;
  /// Leaves unfolded what would make a file larger, such as weights that are generated or stored narrow.
  bool is_for_a_file = true;
  /// Told, between 0 and 1, how much of the work is done.
  std::function<void(double)> on_progress;
};

/// The rewrites that suit every backend: folding, simplifying and fusing, in bodies too.
void optimize_graph(Graph& graph, const PassOptions& options, RewriteCount& count);
/// For a graph that is about to run.
void optimize_graph(Graph& graph);

/// Whether a layer's weights are still to be folded, so that a file of this graph needs the passes at load.
bool has_unfolded_weights(const Graph& graph);

/// Moves convolutions and pooling to channels-last, then sinks and cancels the transposes around them.
/// It leaves bodies alone, as each is prepared for its backend by itself.
void convert_to_channels_last(Graph& graph);

/// The rewrites that depend on the backend's kernels, and so are in no file: attention and rotary embeddings
/// become one operator each, then the layout is chosen, and then elementwise operators are chained.
void tune_graph(Graph& graph, bool channels_last);

}  // namespace firecrest
