#pragma once

#include <vector>

#include "core/graph/graph.h"
#include "core/kernels/formula_terms.h"

namespace firecrest {

/// What an elementwise operator or a chain of them computes from its inputs, the result being the last term.
/// For an activated layer, input 0 is the plain layer's result. Empty for any other operator.
std::vector<formula::TermDefinition> formula_terms(const Operator& op);

}  // namespace firecrest
