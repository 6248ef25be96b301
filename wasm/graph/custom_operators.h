#pragma once

#include <span>

#include "core/gradients/gradient.h"
#include "wasm/graph/workbench.h"

// Operators whose functions are in JavaScript. They last as long as the WebAssembly instance.

namespace firecrest::editing {

/// Gives its position in `custom_operators`.
val define_custom_operator(const val& fields);

std::span<const OpDef* const> custom_operators();

/// Its position in `custom_operators`, or null for a built-in operator.
val custom_number_of(const OpDef& def);

/// Empty unless it is a custom operator that has a gradient.
GradientRule custom_gradient_of(const OpDef& def);

}  // namespace firecrest::editing
