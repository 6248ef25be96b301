#pragma once

#include "core/onnx/draft.h"

namespace firecrest::onnx {

/// Upgrades an operator of ai.onnx.ml, and checks what inference cannot afford to on each new shape.
/// It does nothing in the lean binary, which has no such operator.
void prepare_ml_operator(Draft& draft);

}  // namespace firecrest::onnx
