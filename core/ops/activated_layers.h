#pragma once

#include <string_view>

#include "core/ops/families.h"

// A layer whose result goes through a `FormulaChain` of one input, which its further attributes describe.

namespace firecrest {

/// Before the type of the plain layer.
inline constexpr std::string_view activated_prefix = "Activated";

void define_activated_layers(OpDefs& ops);

}  // namespace firecrest
