#pragma once

#include "core/graph/graph.h"

namespace firecrest {

/// The inferred type, with the author's names for dynamic sizes, and the author's word where inference has
/// nothing to say.
ValueType shown_type(const GraphOutput& output);

}  // namespace firecrest
