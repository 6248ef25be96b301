#include "core/onnx/support.h"

#include <deque>
#include <functional>

#include "core/base/error.h"
#include "core/onnx/import.h"
#include "core/onnx/native_nodes.h"
#include "core/onnx/upgrades.h"
#include "core/ops/registry.h"

namespace firecrest::onnx {
namespace {

void check_opset(std::optional<int64_t> opset) {
  if (!opset) {
    fail(ErrorCode::invalid_model,
         {"The model does not say which opset of ai.onnx it uses. The file may be truncated."});
  }
  if (*opset < 1 || *opset > newest_opset) {
    fail(ErrorCode::unsupported_model, {"The model uses opset ", *opset, "; firecrest knows opsets 1 to ",
                                        newest_opset, ". Export it with one of those."});
  }
}

/// How to list the node's operator, or nothing where it can run.
std::string describe_if_unsupported(const NodeProto& node, std::optional<int64_t> opset) {
  if (!node.domain.empty()) return concat({node.op_type, " (domain ", node.domain});
  check_opset(opset);
  if (node.op_type == "Constant") return "";
  const OpDef* def = find_operator("", current_name(node.op_type));
  if (!def) return concat({node.op_type, " (domain ai.onnx"});
  if (*opset >= def->since_opset || def->name != node.op_type) return "";
  return concat({node.op_type, " (domain ai.onnx, used at opset ", *opset, " but defined since opset ",
                 def->since_opset});
}

void refuse_sparse_initializers(const GraphProto& graph) {
  if (graph.sparse_initializers.empty()) return;
  fail(ErrorCode::unsupported_model, {"Initializer \"", graph.sparse_initializers[0],
                                      "\" is sparse, which is not supported. Store it as a dense tensor."});
}

class Census {
 public:
  explicit Census(const ModelProto& model) : model_(model), is_called_(model.functions.size()) {
    bodies_.push_back({&model.graph.nodes, model.opset});
    for (size_t next = 0; next < bodies_.size(); ++next) {
      const Body body = bodies_[next];
      for (const NodeProto& node : *body.nodes) visit(node, body.opset);
    }
  }

  Strings unsupported() const {
    Strings lines;
    for (const std::string& description : unsupported_) {
      const size_t count = node_counts_.at(description);
      lines.push_back(concat({description, ", ", count, count == 1 ? " node)" : " nodes)"}));
    }
    return lines;
  }

 private:
  struct Body {
    const std::vector<NodeProto>* nodes;
    std::optional<int64_t> opset;
  };

  void visit(const NodeProto& node, std::optional<int64_t> opset) {
    for (const AttributeProto& attribute : node.attributes) {
      for (const GraphProto& graph : attribute.graphs) {
        refuse_sparse_initializers(graph);
        bodies_.push_back({&graph.nodes, opset});
      }
    }
    if (model_.is_within_crest && is_native(node)) return;
    if (const FunctionProto* function = model_.function_called_by(node)) {
      const size_t index = function - model_.functions.data();
      if (!is_called_[index]) bodies_.push_back({&function->nodes, function->opset});
      is_called_[index] = true;
    } else if (std::string description = describe_if_unsupported(node, opset); !description.empty()) {
      const bool is_new = !node_counts_.contains(description);
      ++node_counts_[is_new ? unsupported_.emplace_back(description) : description];
    }
  }

  const ModelProto& model_;
  std::vector<Body> bodies_;
  std::vector<bool> is_called_;
  /// In order of appearance. A deque, because `node_counts_` points into it.
  std::deque<std::string> unsupported_;
  NameIndex node_counts_;
};

}  // namespace

Strings unsupported_operators(const ModelProto& model) { return Census(model).unsupported(); }

void check_supported(const ModelProto& model) {
  if (const Strings lines = unsupported_operators(model); !lines.empty()) {
    fail(ErrorCode::unsupported_model, {"The model uses operators that firecrest does not support: ",
                                        join(lines, ", ", std::identity()), "."});
  }
  refuse_sparse_initializers(model.graph);
}

}  // namespace firecrest::onnx
