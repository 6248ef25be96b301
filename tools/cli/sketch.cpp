#include "tools/cli/sketch.h"

#include <unordered_set>

#include "core/onnx/messages.h"
#include "core/onnx/outline.h"
#include "core/onnx/value_types.h"

// These functions recurse on the nesting of bodies, which the parser has bounded.

namespace firecrest::cli {
namespace {

void add_parameters(Sketch& sketch, DType dtype, IntSpan shape) {
  sketch.parameter_bytes += byte_size(dtype, shape);
  sketch.parameters += element_count(shape);
}

void adopt(Sketch& outer, Sketch& inner, std::string_view name) {
  inner.name = name;
  outer.parameters += inner.parameters;
  outer.parameter_bytes += inner.parameter_bytes;
}

std::vector<size_t> ids_of(std::span<Variable* const> values) {
  std::vector<size_t> ids;
  for (const Variable* value : values) {
    if (value) ids.push_back(value->id());
  }
  return ids;
}

Sketch sketch_body(const Graph& graph, std::unordered_set<const void*>& counted) {
  Sketch sketch;
  for (size_t id = 0; id < graph.variable_ids(); ++id) {
    const Variable& value = graph.variable_with_id(id);
    sketch.values.push_back(value.type().to_string());
    const Constant* constant = value.constant();
    if (constant && value.is_read() && counted.insert(constant->identity()).second)
      add_parameters(sketch, constant->dtype(), constant->shape());
  }
  for (Signature& input : input_signatures(graph))
    sketch.inputs.push_back({std::move(input), graph.inputs()[sketch.inputs.size()]->id()});
  for (Signature& output : output_signatures(graph))
    sketch.outputs.push_back({std::move(output), graph.outputs()[sketch.outputs.size()].variable->id()});
  for (const Operator* op : graph.sorted_operators()) {
    Sketch::Node node{std::string(op->type()), op->name(), ids_of(op->inputs()), ids_of(op->outputs())};
    for (const auto& [name, attribute] : op->attributes()) {
      if (const Body* body = std::get_if<Body>(&attribute))
        adopt(sketch, node.bodies.emplace_back(sketch_body(**body, counted)), name);
    }
    sketch.nodes.push_back(std::move(node));
  }
  return sketch;
}

class ProtoSketcher {
 public:
  Sketch sketch(const onnx::GraphProto& graph) && {
    for (const onnx::TensorProto& tensor : graph.initializers) {
      add_tensor(tensor);
      position_of(tensor.name);
    }
    for (const onnx::ValueInfoProto& input : graph.inputs) {
      // Old versions of the format had to list every weight as an input too.
      if (!positions_.contains(input.name)) sketch_.inputs.push_back(end_of(input));
    }
    for (const onnx::ValueInfoProto& output : graph.outputs) sketch_.outputs.push_back(end_of(output));
    return std::move(*this).sketch(graph.nodes);
  }

  Sketch sketch(const std::vector<onnx::NodeProto>& nodes) && {
    for (const onnx::NodeProto& node : nodes) add_node(node);
    return std::move(sketch_);
  }

 private:
  void add_node(const onnx::NodeProto& proto) {
    Sketch::Node node{std::string(proto.op_type), std::string(proto.name), positions_of(proto.inputs),
                      positions_of(proto.outputs)};
    const bool is_constant = proto.op_type == "Constant" && proto.domain.empty();
    for (const onnx::AttributeProto& attribute : proto.attributes) {
      for (const onnx::GraphProto& graph : attribute.graphs)
        adopt(sketch_, node.bodies.emplace_back(ProtoSketcher().sketch(graph)), attribute.name);
      if (is_constant && !attribute.tensors.empty()) add_tensor(attribute.tensors[0]);
    }
    if (!is_constant) sketch_.nodes.push_back(std::move(node));
  }

  void add_tensor(const onnx::TensorProto& tensor) {
    try {
      add_parameters(sketch_, dtype_numbered(tensor.data_type), tensor.dims);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // A tensor that firecrest cannot hold has no size.
    }
  }

  Sketch::End end_of(const onnx::ValueInfoProto& value) {
    Sketch::End end{{std::string(value.name), {}}, position_of(value.name)};
    try {
      end.signature.type = onnx::parse_value_type(value.type);
    } catch (const Error&) {
      return end;
    }
    sketch_.values[end.value] = end.signature.type.to_string();
    return end;
  }

  size_t position_of(std::string_view name) {
    const auto [entry, is_new] = positions_.emplace(name, sketch_.values.size());
    if (is_new) sketch_.values.emplace_back();
    return entry->second;
  }

  std::vector<size_t> positions_of(const onnx::Names& names) {
    std::vector<size_t> positions;
    for (const std::string_view name : names) {
      if (!name.empty()) positions.push_back(position_of(name));
    }
    return positions;
  }

  Sketch sketch_;
  onnx::NameIndex positions_;
};

}  // namespace

Sketch sketch_graph(const Graph& graph) {
  std::unordered_set<const void*> counted;
  return sketch_body(graph, counted);
}

Sketch sketch_onnx_file(std::shared_ptr<const ByteSource> source) {
  onnx::Outline outline;
  outline.source = std::move(source);
  outline.read();
  const onnx::ModelProto model = onnx::parse_model(outline.bytes);
  Sketch sketch = ProtoSketcher().sketch(model.graph);
  for (const onnx::FunctionProto& function : model.functions)
    adopt(sketch, sketch.functions.emplace_back(ProtoSketcher().sketch(function.nodes)), "function");
  return sketch;
}

}  // namespace firecrest::cli
