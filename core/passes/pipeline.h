#pragma once

#include "core/graph/graph.h"

namespace firecrest {

/// The rewrites that suit every backend: folding, simplifying and fusing.
void optimize_graph(Graph& graph);

/// Moves convolutions and pooling to channels-last, then sinks and cancels the transposes around them.
void convert_to_channels_last(Graph& graph);

}  // namespace firecrest
