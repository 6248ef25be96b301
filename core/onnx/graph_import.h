#pragma once

#include "core/onnx/import.h"
#include "core/onnx/messages.h"
#include "core/onnx/outline.h"

namespace firecrest::onnx {

/// Builds the graph of a model that `check_supported` has accepted, with its functions inlined.
Graph import_graph(const ModelProto& model, const Outline& outline, const ExternalData& external_data);

}  // namespace firecrest::onnx
