#pragma once

#include <functional>
#include <string>

#include "core/format/stored_tensors.h"
#include "core/format/unique_names.h"
#include "core/onnx/encoding.h"

namespace firecrest::format {

enum class Dialect : uint8_t {
  /// For other runtimes. The graph must be in `standard_form`.
  standard,
  /// For .crest files, which keep premises and the names of nodes.
  native,
};

/// Makes the weight with this index in `StoredTensors` available to the GraphProto `scope`, and gives its
/// name there. It is called once for each scope that reads the weight, with a name that is free.
using DeclareWeight = std::function<std::string(size_t index, std::string name, onnx::Message& scope)>;

/// A GraphProto. Inputs and outputs keep their names, and no name occurs twice, in whatever scope.
onnx::Message export_graph(const Graph& graph, Dialect dialect, const StoredTensors& tensors,
                           const DeclareWeight& declare_weight, UniqueNames& value_names);

/// The fields of a ModelProto that come before its graph.
onnx::Message export_header(const Graph& graph, Dialect dialect);

}  // namespace firecrest::format
