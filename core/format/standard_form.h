#pragma once

#include "core/graph/graph.h"

namespace firecrest::format {

/// A copy that has only ONNX's own operators, in its bodies too.
Graph standard_form(const Graph& graph);

}  // namespace firecrest::format
