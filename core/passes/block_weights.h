#pragma once

#include "core/passes/driver.h"

namespace firecrest {

/// Turns products with 4-bit weights behind a DequantizeLinear into MatMulNBits. It is a run of the driver of
/// its own, since folding would reach the DequantizeLinear before any rule reaches the product.
void keep_block_weights_packed(Graph& graph, RewriteCount& count);

}  // namespace firecrest
