#pragma once

#include <functional>

#include "core/onnx/draft.h"
#include "core/onnx/scope.h"

namespace firecrest::onnx {

/// Turns the graphs of If, Loop and Scan nodes into closed bodies.
class BodyImporter {
 public:
  /// Adds a graph's initializers, nodes and outputs in a scope that has its inputs and what it captures.
  using Fill = std::function<void(const GraphProto&, Scope&)>;

  explicit BodyImporter(Fill fill) : fill_(std::move(fill)) {}

  /// Gives the draft of such a node its bodies, the inputs that they capture, and all its outputs.
  void add_bodies(Draft& draft, const NodeProto& node, const Scope& outer);

 private:
  struct Site;

  void add_batched_scan(Draft& draft, const NodeProto& node, const Scope& outer);
  void add_map_as_loop(Draft& draft, const NodeProto& node, const Scope& outer);
  void add_bodies_capturing(Draft& draft, const Site& site);
  Body import_body(const Draft& draft, const Site& site, const AttributeProto& attribute);
  Body build(const Site& site, const GraphProto& proto, const Names& inputs,
             std::span<const ValueType> types);
  bool may_experiment() const { return spare_bytes_ > 0; }

  Fill fill_;
  /// How much more, by encoded size, may be imported in vain.
  int64_t spare_bytes_ = 0;
};

}  // namespace firecrest::onnx
