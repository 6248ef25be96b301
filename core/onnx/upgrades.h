#pragma once

#include "core/onnx/draft.h"

namespace firecrest::onnx {

/// Adds the draft to its graph in the form of the newest opset, which may take several operators, and sets
/// its `results`.
void add_upgraded(Draft& draft);

}  // namespace firecrest::onnx
