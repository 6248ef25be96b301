#pragma once

#include "wasm/graph/workbench.h"

// Tensors, types and attributes, to JavaScript and back. js/graph/core_calls.ts gives their forms.

namespace firecrest::editing {

/// A copy, which brings the texts of its strings along.
val tensor_to_js(const TensorView& tensor, const StringTable& strings);
/// Fills a tensor of the same dtype and shape.
void fill_from_js(const val& tensor, const TensorView& into, StringTable& strings);
Tensor tensor_from_js(const val& tensor, StringTable& strings);

/// Each size that is a name becomes a new symbol.
ValueType type_from_js(const val& type);

/// For a body there is only the kind.
val attribute_to_js(const Attribute& value, const StringTable& strings);
val attributes_to_js(const Attributes& attributes, const StringTable& strings);
AttributeKind kind_from_js(const val& kind);
val kind_to_js(AttributeKind kind);
Attribute attribute_from_js(const val& attribute, StringTable& strings);
Attributes attributes_from_js(const val& attributes, StringTable& strings);

}  // namespace firecrest::editing
