#include "core/format/graph_export.h"

#include <unordered_map>

#include "core/graph/output_type.h"
#include "core/onnx/lowest_opset.h"
#include "core/onnx/native_nodes.h"
#include "core/onnx/size_programs.h"
#include "core/ops/containers.h"

namespace firecrest::format {
namespace {

using namespace onnx;

/// How many of an operator's last inputs are there only for its bodies to read.
constexpr std::string_view captures_attribute = "captures";

std::string no_name(Dim /*size*/) { return ""; }
std::string any_name(Dim size) { return size.to_string(); }
// Other runtimes take axes of one name to be equal, which the text of an expression does not prove.
std::string symbol_name(Dim size) {
  return size.kind() == DimKind::symbol && size.to_string() != "?" ? size.to_string() : "";
}

struct Context {
  Dialect dialect;
  const StoredTensors& tensors;
  const DeclareWeight& declare_weight;
  UniqueNames& value_names;
  UniqueNames node_names;
};

/// Writes one graph: the model's, or a body.
class ScopeWriter {
 public:
  ScopeWriter(const Graph& graph, Context& context)
      : graph_(graph), context_(context), names_(graph.variable_ids()) {}

  Message write_main() && {
    const auto size_name = context_.dialect == Dialect::native ? any_name : symbol_name;
    std::unordered_map<std::string_view, const Variable*> owners;
    for (const Variable* input : graph_.inputs()) {
      owners[input->name()] = input;
      context_.value_names.reserve(names_[input->id()] = input->name());
      message_.nested(graph_field::input, encode_value_info(input->name(), input->type(), size_name));
    }
    for (const GraphOutput& output : graph_.outputs()) {
      if (context_.value_names.reserve(output.name)) {
        owners[output.name] = output.variable;
        name_result(*output.variable, output.name);
      } else if (owners[output.name] != output.variable) {
        fail(ErrorCode::invalid_edit,
             {"The output \"", output.name, "\" has the name of another input or output."});
      }
      message_.nested(graph_field::output, encode_value_info(output.name, shown_type(output), size_name));
    }
    return finish("main");
  }

  /// The body's last inputs are the values of the scope around it that have the `captured` names.
  Message write_body(std::string_view name, std::span<const std::string> captured) && {
    const size_t own_inputs = graph_.inputs().size() - captured.size();
    for (size_t index = 0; index < graph_.inputs().size(); ++index) {
      const Variable& input = *graph_.inputs()[index];
      if (index >= own_inputs) {
        names_[input.id()] = captured[index - own_inputs];
      } else {
        message_.nested(graph_field::input, encode_value_info(name_of(&input), input.type(), no_name));
      }
    }
    for (const GraphOutput& output : graph_.outputs()) {
      const std::string result = context_.value_names.take(output.name, "result");
      name_result(*output.variable, result);
      message_.nested(graph_field::output, encode_value_info(result, output.variable->type(), no_name));
    }
    return finish(name);
  }

 private:
  void name_result(const Variable& value, const std::string& name) {
    if (value.producer() && names_[value.id()].empty()) {
      names_[value.id()] = name;
    } else {
      aliases_.emplace_back(&value, name);
    }
  }

  Message finish(std::string_view name) {
    for (const Operator* op : graph_.sorted_operators()) write_operator(*op);
    for (const auto& [value, alias] : aliases_)
      message_.nested(graph_field::node, encode_node("Identity", {name_of(value)}, {alias}));
    if (context_.dialect == Dialect::native) {
      for (const ReshapePremise& premise : graph_.premises()) write_premise(premise);
    }
    message_.text(graph_field::name, name);
    return std::move(message_);
  }

  void write_operator(const Operator& op) {
    const Attributes& attributes = op.attributes();
    const size_t captures = attributes.has(captures_attribute) ? attributes.integer(captures_attribute) : 0;
    const Strings inputs = names_of(op.inputs().first(op.inputs().size() - captures));
    const Strings captured = names_of(op.inputs().last(captures));
    Message node = encode_node(op.def().name, inputs, names_of(op.outputs()));
    if (!op.def().domain.empty()) node.text(node_field::domain, op.def().domain);
    // ONNX Runtime refuses two nodes of one name.
    const bool keeps_name = context_.dialect == Dialect::native || op.name().empty();
    node.text(node_field::name, keeps_name ? op.name() : context_.node_names.take(op.name(), ""));
    for (const auto& [name, value] : attributes) {
      if (name == captures_attribute || is_at_default(op, name)) continue;
      if (const Dims* sizes = std::get_if<Dims>(&value)) {
        add_sizes(node, name, *sizes);
      } else if (const Body* body = std::get_if<Body>(&value)) {
        const Message graph = ScopeWriter(**body, context_).write_body(name, captured);
        node.nested(node_field::attribute,
                    encode_attribute_header(name, AttributeType::graph).nested(attribute_field::g, graph));
      } else if (op.is("Optional")) {
        const Message type = encode_type(type_in_attribute(attributes.ints(name)), no_name);
        node.nested(node_field::attribute,
                    encode_attribute_header(name, AttributeType::type).nested(attribute_field::tp, type));
      } else {
        node.nested(node_field::attribute, encode_attribute(name, value, graph_.strings()));
      }
    }
    message_.nested(graph_field::node, node);
  }

  void write_premise(const ReshapePremise& premise) {
    Message node = encode_node(premise_node, {}, {});
    node.text(node_field::domain, firecrest_domain).text(node_field::name, premise.node);
    add_sizes(node, "values", {premise.size, premise.copied_if_zero});
    message_.nested(graph_field::node, node);
  }

  void add_sizes(Message& node, std::string_view attribute, const Dims& sizes) {
    std::vector<Variable*> operands;
    const Ints program = encode_sizes(graph_, sizes, operands);
    for (const Variable* operand : operands) node.text(node_field::input, name_of(operand));
    node.nested(node_field::attribute, encode_attribute(attribute, program, graph_.strings()));
  }

  Strings names_of(std::span<Variable* const> values) {
    Strings names;
    for (const Variable* value : values) names.push_back(name_of(value));
    return names;
  }

  std::string name_of(const Variable* value) {
    if (!value) return "";
    if (value->constant()) return name_of_constant(*value);
    std::string& name = names_[value->id()];
    if (name.empty()) name = context_.value_names.take(value->name(), "value");
    return name;
  }

  const std::string& name_of_constant(const Variable& value) {
    const size_t index = context_.tensors.index_of(*value.constant());
    std::string& name = constant_names_[index];
    if (!name.empty()) return name;
    name = context_.value_names.take(value.name(), "constant");
    const StoredTensor& tensor = context_.tensors.all()[index];
    if (tensor.storage == Storage::in_graph) {
      message_.nested(graph_field::initializer, encode_tensor(name, tensor.load(), graph_.strings()));
    } else {
      name = context_.declare_weight(index, name, message_);
    }
    return name;
  }

  const Graph& graph_;
  Context& context_;
  Message message_;
  /// By variable id.
  Strings names_;
  /// By index in `StoredTensors`.
  std::unordered_map<size_t, std::string> constant_names_;
  /// Outputs whose value has another name: an input, a constant or an earlier output.
  std::vector<std::pair<const Variable*, std::string>> aliases_;
};

}  // namespace

onnx::Message export_header(const Graph& graph, Dialect dialect) {
  const bool is_native = dialect == Dialect::native;
  const OpsetsByDomain lowest = lowest_opsets(graph);
  Message header = encode_model_header(is_native ? newest_opset : lowest.at(""));
  for (const KnownDomain& domain : known_domains) {
    if (domain.name.empty() || !lowest.contains(domain.name)) continue;
    add_opset_import(header, domain.name, is_native ? domain.newest_opset : lowest.at(domain.name));
  }
  if (is_native) add_opset_import(header, firecrest_domain, firecrest_domain_version);
  for (const auto& [domain, version] : lowest) {
    if (domain != firecrest_domain && !find_domain(domain)) add_opset_import(header, domain, version);
  }
  return header;
}

onnx::Message export_graph(const Graph& graph, Dialect dialect, const StoredTensors& tensors,
                           const DeclareWeight& declare_weight, UniqueNames& value_names) {
  Context context{dialect, tensors, declare_weight, value_names};
  return ScopeWriter(graph, context).write_main();
}

}  // namespace firecrest::format
