#pragma once

#include "wasm/graph/workbench.h"

namespace firecrest::editing {

/// A built-in operator by its type, or a custom one by its number.
const OpDef& definition_of(const val& type);

/// Its ports and attributes.
val describe_definition(const OpDef& def);

}  // namespace firecrest::editing
