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
};

/// The passes of `optimize_graph`.
std::span<const Pass> all_passes();

struct PassOptions {
  /// Names of passes, or of single rules.
  std::vector<std::string> skipped;
  /// Told, between 0 and 1, how much of the work is done.
  std::function<void(double)> on_progress;
};

/// The rewrites that suit every backend: folding, simplifying and fusing, in bodies too.
void optimize_graph(Graph& graph, const PassOptions& options, RewriteCount& count);
void optimize_graph(Graph& graph);

/// Moves convolutions and pooling to channels-last, then sinks and cancels the transposes around them.
/// It leaves bodies alone, as each is prepared for its backend by itself.
void convert_to_channels_last(Graph& graph);

}  // namespace firecrest
