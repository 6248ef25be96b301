#include "core/onnx/support.h"

#include <deque>
#include <functional>

#include "core/base/error.h"
#include "core/onnx/native_nodes.h"
#include "core/onnx/upgrades.h"
#include "core/ops/registry.h"

namespace firecrest::onnx {
namespace {

int64_t checked_opset(const ModelProto& model, const Opsets& opsets, const KnownDomain& domain) {
  const std::optional<int64_t> opset = opsets.of(domain);
  if (!opset) {
    fail(ErrorCode::invalid_model, {"The model does not say which opset of ", domain.shown_name(),
                                    " it uses. The file may be truncated."});
  }
  const bool is_newer = *opset > domain.newest_opset;
  if (*opset < 1 || (is_newer && !model.allows_newer_opsets)) {
    fail(ErrorCode::unsupported_model,
         {"The model uses opset ", *opset, " of ", domain.shown_name(), "; firecrest knows opsets 1 to ",
          domain.newest_opset, ". Export it with one of those",
          is_newer ? ", or try it anyway with the option allowNewerOpset (--allow-newer-opset)." : "."});
  }
  return *opset;
}

/// How to list the node's operator, or nothing where it can run.
std::string describe_if_unsupported(const NodeProto& node, const ModelProto& model, const Opsets& opsets) {
  const KnownDomain* domain = find_domain(node.domain);
  if (!domain) return concat({node.op_type, " (domain ", node.domain});
  const int64_t opset = checked_opset(model, opsets, *domain);
  if (node.domain.empty() && node.op_type == "Constant") return "";
  const OpDef* def = definition_of(node);
  if (!def) return concat({node.op_type, " (domain ", domain->shown_name()});
  if (opset >= def->since_opset || def->name != node.op_type) return "";
  return concat({node.op_type, " (domain ", domain->shown_name(), ", used at opset ", opset,
                 " but defined since opset ", def->since_opset});
}

void refuse_sparse_initializers(const GraphProto& graph) {
  if (graph.sparse_initializers.empty()) return;
  fail(ErrorCode::unsupported_model, {"Initializer \"", graph.sparse_initializers[0],
                                      "\" is sparse, which is not supported. Store it as a dense tensor."});
}

class Census {
 public:
  explicit Census(const ModelProto& model) : model_(model), is_called_(model.functions.size()) {
    bodies_.push_back({&model.graph.nodes, &model.opsets});
    for (size_t next = 0; next < bodies_.size(); ++next) {
      const Body body = bodies_[next];
      for (const NodeProto& node : *body.nodes) visit(node, *body.opsets);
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
    const Opsets* opsets;
  };

  void visit(const NodeProto& node, const Opsets& opsets) {
    for (const AttributeProto& attribute : node.attributes) {
      for (const GraphProto& graph : attribute.graphs) {
        refuse_sparse_initializers(graph);
        bodies_.push_back({&graph.nodes, &opsets});
      }
    }
    if ((model_.is_within_crest && is_native(node)) || model_.custom_operator_of(node)) return;
    if (const FunctionProto* function = model_.function_called_by(node)) {
      const size_t index = function - model_.functions.data();
      if (!is_called_[index]) bodies_.push_back({&function->nodes, &function->opsets});
      is_called_[index] = true;
    } else if (std::string description = describe_if_unsupported(node, model_, opsets);
               !description.empty()) {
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

const OpDef* definition_of(const NodeProto& node) {
  return find_operator(node.domain, node.domain.empty() ? current_name(node.op_type) : node.op_type);
}

Strings unsupported_operators(const ModelProto& model) { return Census(model).unsupported(); }

void check_supported(const ModelProto& model) {
  if (const Strings lines = unsupported_operators(model); !lines.empty()) {
    fail(ErrorCode::unsupported_model, {"The model uses operators that firecrest does not support: ",
                                        join(lines, ", ", std::identity()), "."});
  }
  refuse_sparse_initializers(model.graph);
}

}  // namespace firecrest::onnx
