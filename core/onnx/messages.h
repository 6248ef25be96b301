#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/attributes.h"
#include "core/onnx/opsets.h"
#include "core/onnx/schema.h"

// The parts of onnx.proto that decide what a model computes. Every view points into the outline.

namespace firecrest::onnx {

using Names = std::vector<std::string_view>;
/// Positions in some list, by name. It is the importer's only kind of map, since each kind adds code.
using NameIndex = std::unordered_map<std::string_view, size_t>;

struct TensorProto {
  std::string_view name;
  int64_t data_type = 0;
  Ints dims;
  bool is_external = false;
  std::string_view location;
  std::string_view offset;
  std::string_view length;
  /// The whole message, whose data fields are decoded straight into a tensor.
  std::string_view encoded;
};

struct GraphProto;

struct AttributeProto {
  std::string_view name;
  /// In a function: the attribute of the call that gives this one its value.
  std::string_view reference;
  AttributeType type = AttributeType::undefined;
  /// A single value is a list of one.
  Ints ints;
  Floats floats;
  Names strings;
  /// One, or a sparse tensor's values and indices, whose dense shape is then `ints`.
  std::vector<TensorProto> tensors;
  std::vector<GraphProto> graphs;
  size_t encoded_size = 0;
};

struct NodeProto {
  /// The node's name, or that of its first output where it has none.
  std::string_view name;
  /// "" for ONNX's own operators, however the file spells it.
  std::string_view domain;
  std::string_view op_type;
  std::string_view overload;
  Names inputs;
  Names outputs;
  std::vector<AttributeProto> attributes;
  /// The free names of its graphs, each once.
  Names captures;
};

struct ValueInfoProto {
  std::string_view name;
  /// An encoded TypeProto.
  std::string_view type;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  Names sparse_initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
  /// For a graph inside a node: the names that it reads, at any depth, and does not define. Each once.
  Names free_names;
};

struct FunctionProto {
  /// As `operator_key` gives it for a call.
  std::string key;
  Names inputs;
  Names outputs;
  std::vector<AttributeProto> defaults;
  std::vector<NodeProto> nodes;
  Opsets opsets;
  size_t encoded_size = 0;
};

struct ModelProto {
  ModelProto() = default;
  /// A copy's `function_index` would point into the original.
  ModelProto(ModelProto&&) = default;
  ModelProto& operator=(ModelProto&&) = default;

  /// Null unless the node calls one of the model's own functions.
  const FunctionProto* function_called_by(const NodeProto& node) const;
  /// Null unless the node is one of `custom_operators`.
  const OpDef* custom_operator_of(const NodeProto& node) const;

  Opsets opsets;
  GraphProto graph;
  std::vector<FunctionProto> functions;
  NameIndex function_index;
  /// Each once.
  Names external_locations;
  bool is_within_crest = false;
  bool allows_newer_opsets = false;
  std::span<const OpDef* const> custom_operators;
  /// Where set, the graph shares its strings.
  const Graph* relative = nullptr;
  /// In all graphs and functions.
  size_t node_count = 0;
};

/// Tells apart any two operators or functions.
std::string operator_key(std::string_view domain, std::string_view name, std::string_view overload);

ModelProto parse_model(std::string_view bytes);

}  // namespace firecrest::onnx
