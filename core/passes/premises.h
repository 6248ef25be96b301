#pragma once

#include "core/graph/graph.h"

namespace firecrest {

/// While it lives, each Reshape that is pruned leaves its premises with the graph.
class PremiseKeeper final : private GraphListener {
 public:
  explicit PremiseKeeper(Graph& graph) : GraphListener(graph), graph_(graph) {}

 private:
  void on_prune(Operator& op) override;

  Graph& graph_;
};

}  // namespace firecrest
