#pragma once

#include <span>
#include <vector>

#include "core/graph/op_def.h"
#include "core/graph/value_type.h"

// The checks that follow from an operator's descriptor alone.

namespace firecrest {

/// Checks names, kinds and choices, and fills in the defaults.
void complete_attributes(const OpDef& def, Attributes& attributes);

/// Checks the number, presence, dtypes and ranks of the inputs. An absent one is null.
void check_inputs(const OpDef& def, std::span<const ValueType* const> inputs);

void check_outputs(const OpDef& def, const std::vector<bool>& wanted);

}  // namespace firecrest
