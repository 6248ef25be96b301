#pragma once

#include <string>
#include <vector>

#include "tools/cli/feeds.h"

namespace firecrest::cli {

struct Result {
  std::string name;
  /// A tensor is a container of one item.
  Container value;
};
using Results = std::vector<Result>;

enum class RunMode : uint8_t {
  /// Without the passes, on the reference kernels.
  as_written,
  /// Without the passes, on this program's fastest kernels.
  tuned,
  /// The same, after the passes.
  optimized,
};

/// Every output, in order. The texts of feeds and results are in `strings`.
Results run_once(Graph graph, RunMode mode, const std::vector<Feed>& feeds, StringTable& strings);

}  // namespace firecrest::cli
