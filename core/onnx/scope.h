#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "core/onnx/messages.h"

namespace firecrest::onnx {

struct BoundAttribute {
  std::string_view name;
  const AttributeProto* value;
};
using BoundAttributes = std::vector<BoundAttribute>;

/// The names that nodes can see: those of the main graph, of one body, or of one call of a function.
struct Scope {
  void define(std::string_view name, Variable* value);
  Variable* find(std::string_view name) const;

  /// The node's attributes, where one that refers to an attribute that the call lacks is left out.
  BoundAttributes bind(const NodeProto& node) const;
  /// A later argument hides an earlier one of its name.
  void add_argument(BoundAttribute argument);

  /// The scope of a body of one of this scope's nodes. It has no names yet.
  Scope for_body(Graph& body) const;

  /// Where the nodes go.
  Graph& graph;
  Opsets opsets;
  /// Keeps the names inside different calls apart.
  std::string prefix;
  /// The calls and bodies around it.
  int depth = 0;
  bool is_in_function = false;
  bool is_in_body = false;
  NameIndex argument_names;
  BoundAttributes arguments;
  NameIndex names;
  /// Null for an input that a call leaves out.
  std::vector<Variable*> values;
};

/// Throws the error again, saying what it is about.
[[noreturn]] void rethrow_about(std::initializer_list<Text> subject, const Error& error);

}  // namespace firecrest::onnx
