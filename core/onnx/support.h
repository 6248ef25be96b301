#pragma once

#include "core/onnx/messages.h"

namespace firecrest::onnx {

/// Null for an operator that this edition lacks, and for Constant, which becomes no operator.
const OpDef* definition_of(const NodeProto& node);

/// One line for each kind of operator that cannot run. Throws for an unknown opset.
Strings unsupported_operators(const ModelProto& model);

/// Throws for an unknown opset, or with a list of every operator that cannot run. It looks into subgraphs
/// and into the functions that are called. Afterwards, each node that can be reached is a call or a custom
/// operator, or else is a Constant or in the registry, and its graph or function has an opset.
void check_supported(const ModelProto& model);

}  // namespace firecrest::onnx
