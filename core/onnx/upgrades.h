#pragma once

#include "core/onnx/draft.h"

namespace firecrest::onnx {

/// The name under which ONNX now has an operator, such as Resize for Upsample.
std::string_view current_name(std::string_view op_type);

/// Adds the draft to its graph in the form of the newest opset, which may take several operators, and sets
/// its `results`.
void add_upgraded(Draft& draft);

}  // namespace firecrest::onnx
