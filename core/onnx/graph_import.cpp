#include "core/onnx/graph_import.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/onnx/attribute_values.h"
#include "core/onnx/body_import.h"
#include "core/onnx/ml_upgrades.h"
#include "core/onnx/native_nodes.h"
#include "core/onnx/node_order.h"
#include "core/onnx/support.h"
#include "core/onnx/upgrades.h"
#include "core/onnx/value_types.h"

namespace firecrest::onnx {
namespace {

/// A few nested functions can stand for billions of nodes, so inlining may spend only so many bytes.
constexpr uint64_t inlining_budget = uint64_t{256} << 20;
constexpr uint64_t bytes_per_inlined_node = 1024;

bool takes_bodies(const OpDef& def) {
  return std::ranges::find(def.attributes, AttributeKind::graph, &AttributeDef::kind) != def.attributes.end();
}

class GraphImporter {
 public:
  GraphImporter(const ModelProto& model, const Outline& outline, const ExternalData& external_data)
      : model_(model),
        graph_(model.relative ? model.relative->make_relative() : Graph()),
        tensors_{outline, external_data, graph_.strings()} {}

  Graph import() && {
    Scope scope{graph_, model_.opsets};
    add_initializers(model_.graph, scope);
    add_inputs(scope);
    add_nodes(model_.graph.nodes, scope);
    if (model_.graph.outputs.empty()) fail(ErrorCode::invalid_model, {"The model has no outputs."});
    add_outputs(model_.graph, scope);
    return std::move(graph_);
  }

 private:
  void fill_body(const GraphProto& body, Scope& scope) {
    add_initializers(body, scope);
    add_nodes(body.nodes, scope);
    add_outputs(body, scope);
  }

  void add_initializers(const GraphProto& graph, Scope& scope) {
    for (const TensorProto& tensor : graph.initializers) {
      try {
        scope.define(tensor.name, &scope.graph.add_constant(tensors_.read(tensor), std::string(tensor.name)));
      } catch (const Error& error) {
        rethrow_about({"Initializer \"", tensor.name, "\""}, error);
      }
    }
  }

  void add_inputs(Scope& scope) {
    for (const ValueInfoProto& input : model_.graph.inputs) {
      // Old versions of the format had to list every weight as an input too.
      if (const Variable* known = scope.find(input.name); known && known->constant()) continue;
      try {
        scope.define(input.name, &graph_.add_input(std::string(input.name), parse_value_type(input.type)));
      } catch (const Error& error) {
        rethrow_about({"Input \"", input.name, "\""}, error);
      }
    }
  }

  static void add_outputs(const GraphProto& graph, const Scope& scope) {
    for (const ValueInfoProto& output : graph.outputs) {
      scope.graph.add_output(std::string(output.name), output_named(output.name, scope),
                             declared_type(output));
    }
  }

  static Variable& output_named(std::string_view name, const Scope& scope) {
    Variable* value = scope.find(name);
    if (!value) {
      fail(ErrorCode::invalid_model,
           {"No node, input or initializer produces the output \"", scope.prefix, name, "\"."});
    }
    return *value;
  }

  void add_nodes(const std::vector<NodeProto>& nodes, Scope& scope) {
    for (const NodeProto* node : sort_nodes(nodes, scope.names)) {
      const size_t first_new_id = scope.graph.variable_ids();
      const std::vector<Variable*> results = add_node(*node, scope);
      for (size_t index = 0; index < node->outputs.size(); ++index) {
        const std::string_view name = node->outputs[index];
        if (name.empty()) continue;
        Variable* result = index < results.size() ? results[index] : nullptr;
        if (!result)
          fail(ErrorCode::invalid_model,
               {describe(*node), " has no output ", index, " to call \"", name, "\"."});
        // A function may hand back one of its inputs, which keeps its own name.
        if (result->id() >= first_new_id) result->rename(concat({scope.prefix, name}));
        scope.define(name, result);
      }
    }
  }

  std::vector<Variable*> add_node(const NodeProto& node, const Scope& scope) {
    std::string name = concat({scope.prefix, node.name});
    std::vector<Variable*> inputs;
    inputs.reserve(node.inputs.size());
    for (const std::string_view input : node.inputs)
      inputs.push_back(input.empty() ? nullptr : scope.find(input));
    const BoundAttributes bound = scope.bind(node);
    if (scope.is_in_function) spend_on_inlining(node, bound, scope);
    const OpDef* custom = model_.custom_operator_of(node);
    if (const FunctionProto* function = model_.function_called_by(node); function && !custom) {
      return inline_call(node, *function, inputs, bound, scope);
    }
    if (is_native(node)) return add_native(node, std::move(inputs), tensors_, scope.graph);

    const OpDef* def = custom ? custom : definition_of(node);
    const bool has_bodies = def && takes_bodies(*def);
    Attributes attributes;
    try {
      for (const auto& [key, value] : bound) {
        if (!has_bodies || value->graphs.empty()) attributes.set(key, read_attribute(*value, tensors_));
      }
      if (!def) return {&scope.graph.add_constant(constant_node_value(attributes, graph_.strings()))};
      // A kernel reads its attributes on each run, long after the file has been let go.
      for (const auto& [key, value] : bound) {
        const auto* tensor = std::get_if<Constant>(attributes.find(key));
        if (tensor) attributes.set(key, Constant(tensor->load()));
      }
    } catch (const Error& error) {
      rethrow_about({node.op_type, " node \"", name, "\""}, error);
    }
    std::vector<bool> wanted;
    wanted.reserve(node.outputs.size());
    for (const std::string_view output : node.outputs) wanted.push_back(!output.empty());
    if (custom) {
      const auto outputs =
          scope.graph.add_operator(*custom, std::move(inputs), std::move(attributes), wanted, name).outputs();
      return {outputs.begin(), outputs.end()};
    }
    Draft draft{scope.graph,       *def,
                std::move(name),   *scope.opsets.of(*find_domain(node.domain)),
                std::move(inputs), std::move(attributes),
                std::move(wanted), std::nullopt};
    if (has_bodies) bodies_.add_bodies(draft, node, scope);
    if (def->domain == ml_domain) prepare_ml_operator(draft);
    if (!draft.results) add_upgraded(draft);
    return std::move(*draft.results);
  }

  std::vector<Variable*> inline_call(const NodeProto& call, const FunctionProto& function,
                                     std::vector<Variable*> inputs, const BoundAttributes& arguments,
                                     const Scope& caller) {
    if (caller.depth == max_nesting) {
      fail(ErrorCode::unsupported_model,
           {describe(call), " is recursive, or lies more than ", max_nesting, " calls deep."});
    }
    if (inputs.size() > function.inputs.size()) {
      fail(ErrorCode::invalid_model, {describe(call), " has ", inputs.size(), " inputs; its function takes ",
                                      function.inputs.size(), "."});
    }
    spend(function.encoded_size, call);
    Scope scope{.graph = caller.graph,
                .opsets = function.opsets,
                .prefix = concat({caller.prefix, call.name, "/"}),
                .depth = caller.depth + 1,
                .is_in_function = true,
                .is_in_body = caller.is_in_body};
    inputs.resize(function.inputs.size());
    for (size_t index = 0; index < inputs.size(); ++index)
      scope.define(function.inputs[index], inputs[index]);
    for (const AttributeProto& fallback : function.defaults) scope.add_argument({fallback.name, &fallback});
    for (const BoundAttribute& argument : arguments) scope.add_argument(argument);

    add_nodes(function.nodes, scope);
    std::vector<Variable*> results;
    results.reserve(function.outputs.size());
    for (const std::string_view output : function.outputs) results.push_back(scope.find(output));
    return results;
  }

  void spend_on_inlining(const NodeProto& node, const BoundAttributes& attributes, const Scope& scope) {
    uint64_t bytes = (uint64_t{1} + node.outputs.size()) * (bytes_per_inlined_node / 2 + scope.prefix.size());
    for (const BoundAttribute& attribute : attributes) bytes += attribute.value->encoded_size;
    spend(bytes, node);
  }

  void spend(uint64_t bytes, const NodeProto& node) {
    inlined_bytes_ += bytes;
    if (inlined_bytes_ > inlining_budget) {
      fail(ErrorCode::unsupported_model, {"The model's functions expand to more than ", inlining_budget >> 20,
                                          " MiB of nodes, at ", describe(node), "."});
    }
  }

  const ModelProto& model_;
  Graph graph_;
  TensorReader tensors_;
  BodyImporter bodies_{[this](const GraphProto& body, Scope& scope) { fill_body(body, scope); }};
  uint64_t inlined_bytes_ = 0;
};

}  // namespace

Graph import_graph(const ModelProto& model, const Outline& outline, const ExternalData& external_data) {
  return GraphImporter(model, outline, external_data).import();
}

}  // namespace firecrest::onnx
