#include "core/onnx/messages.h"

#include "core/base/error.h"
#include "core/onnx/fields.h"
#include "core/onnx/outline.h"

namespace firecrest::onnx {
namespace {

constexpr size_t max_nodes = 1'000'000;
/// Each takes two bytes of a file, and a hundred times that in memory.
constexpr size_t max_other_messages = 4 * max_nodes;

std::string_view canonical_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

void parse_opset_import(std::string_view bytes, Opsets& opsets) {
  const KnownDomain* domain = find_domain(canonical_domain(find_bytes(bytes, opset_field::domain)));
  if (!domain) return;
  for (Fields field(bytes); field.next();) {
    if (field.number() == opset_field::version) opsets.set(*domain, field.integer());
  }
}

ValueInfoProto parse_value_info(std::string_view bytes) {
  return {find_bytes(bytes, value_info_field::name), find_bytes(bytes, value_info_field::type)};
}

void parse_external_entry(std::string_view bytes, TensorProto& tensor) {
  const std::string_view key = find_bytes(bytes, entry_field::key);
  const std::string_view value = find_bytes(bytes, entry_field::value);
  if (key == "location") tensor.location = value;
  if (key == "offset") tensor.offset = value;
  if (key == "length") tensor.length = value;
}

/// The first version of the format had no `type`, so there the field that is set tells it.
AttributeType type_implied_by(uint32_t field) {
  static constexpr std::pair<uint32_t, AttributeType> implied[] = {
      {attribute_field::f, AttributeType::real},        {attribute_field::i, AttributeType::integer},
      {attribute_field::s, AttributeType::text},        {attribute_field::t, AttributeType::tensor},
      {attribute_field::floats, AttributeType::reals},  {attribute_field::ints, AttributeType::integers},
      {attribute_field::strings, AttributeType::texts},
  };
  for (const auto& [number, type] : implied) {
    if (number == field) return type;
  }
  return AttributeType::undefined;
}

/// Appends the names that are not yet `known`, which they then are.
void add_new_names(const Names& names, NameIndex& known, Names& into) {
  for (const std::string_view name : names) {
    if (!name.empty() && known[name]++ == 0) into.push_back(name);
  }
}

void find_free_names(GraphProto& graph) {
  NameIndex known;
  for (const ValueInfoProto& input : graph.inputs) known[input.name] = 1;
  for (const TensorProto& tensor : graph.initializers) known[tensor.name] = 1;
  for (const NodeProto& node : graph.nodes) {
    for (const std::string_view output : node.outputs) known[output] = 1;
  }
  for (const NodeProto& node : graph.nodes) {
    add_new_names(node.inputs, known, graph.free_names);
    add_new_names(node.captures, known, graph.free_names);
  }
  for (const ValueInfoProto& output : graph.outputs) add_new_names({output.name}, known, graph.free_names);
}

void find_captures(NodeProto& node) {
  NameIndex known;
  for (AttributeProto& attribute : node.attributes) {
    for (GraphProto& graph : attribute.graphs) {
      find_free_names(graph);
      add_new_names(graph.free_names, known, node.captures);
    }
  }
}

class Parser {
 public:
  ModelProto parse(std::string_view bytes) && {
    int64_t ir_version = 0;
    bool has_graph = false;
    for (Fields field(bytes); field.next();) {
      switch (field.number()) {
        case model_field::ir_version:
          ir_version = field.integer();
          break;
        case model_field::opset_import:
          parse_opset_import(field.bytes(), model_.opsets);
          break;
        case model_field::functions:
          parse_function(field.bytes(), model_.functions.emplace_back());
          break;
        case model_field::graph:
          parse_graph(field.bytes(), model_.graph);
          has_graph = true;
          break;
        default:
          break;
      }
    }
    if (!has_graph) {
      fail(ErrorCode::invalid_model, {"The file has no graph: it is truncated, or it is not an ONNX model."});
    }
    // Opsets came with version 3 of the format.
    Opsets implied;
    if (ir_version == 1 || ir_version == 2) implied.set(*find_domain(""), 1);
    // ONNX Runtime needs no import for its own operators, so the tools that insert them often add none.
    implied.set(*find_domain(microsoft_domain), 1);
    model_.opsets.complete_from(implied);
    for (size_t index = 0; index < model_.functions.size(); ++index) {
      FunctionProto& function = model_.functions[index];
      function.opsets.complete_from(model_.opsets);
      model_.function_index[function.key] = index;
    }
    return std::move(model_);
  }

 private:
  void parse_function(std::string_view bytes, FunctionProto& function) {
    count_message();
    function.encoded_size = bytes.size();
    function.key =
        operator_key(canonical_domain(find_bytes(bytes, function_field::domain)),
                     find_bytes(bytes, function_field::name), find_bytes(bytes, function_field::overload));
    for (Fields field(bytes); field.next();) {
      switch (field.number()) {
        case function_field::input:
          function.inputs.push_back(field.bytes());
          break;
        case function_field::output:
          function.outputs.push_back(field.bytes());
          break;
        case function_field::node:
          parse_node(field.bytes(), function.nodes.emplace_back());
          break;
        case function_field::opset_import:
          parse_opset_import(field.bytes(), function.opsets);
          break;
        case function_field::attribute_proto:
          parse_attribute(field.bytes(), function.defaults.emplace_back());
          break;
        default:
          break;
      }
    }
  }

  void parse_graph(std::string_view bytes, GraphProto& graph) {
    count_message();
    if (++depth_ > max_nesting) {
      fail(ErrorCode::unsupported_model, {"The model nests graphs more than ", max_nesting, " deep."});
    }
    for (Fields field(bytes); field.next();) {
      switch (field.number()) {
        case graph_field::node:
          parse_node(field.bytes(), graph.nodes.emplace_back());
          break;
        case graph_field::initializer:
          graph.initializers.push_back(parse_tensor(field.bytes()));
          break;
        case graph_field::input:
          graph.inputs.push_back(parse_value_info(field.bytes()));
          break;
        case graph_field::output:
          graph.outputs.push_back(parse_value_info(field.bytes()));
          break;
        case graph_field::sparse_initializer:
          graph.sparse_initializers.push_back(
              find_bytes(find_bytes(field.bytes(), sparse_tensor_field::values), tensor_field::name));
          break;
        default:
          break;
      }
    }
    --depth_;
  }

  void parse_node(std::string_view bytes, NodeProto& node) {
    for (Fields field(bytes); field.next();) {
      switch (field.number()) {
        case node_field::input:
          node.inputs.push_back(field.bytes());
          break;
        case node_field::output:
          node.outputs.push_back(field.bytes());
          break;
        case node_field::name:
          node.name = field.bytes();
          break;
        case node_field::op_type:
          node.op_type = field.bytes();
          break;
        case node_field::domain:
          node.domain = canonical_domain(field.bytes());
          break;
        case node_field::overload:
          node.overload = field.bytes();
          break;
        case node_field::attribute:
          parse_attribute(field.bytes(), node.attributes.emplace_back());
          break;
        default:
          break;
      }
    }
    for (const std::string_view output : node.outputs) {
      if (node.name.empty()) node.name = output;
    }
    find_captures(node);
    if (++model_.node_count > max_nodes)
      fail(ErrorCode::unsupported_model, {"The model has more than ", max_nodes, " nodes."});
  }

  void count_message() {
    if (++other_messages_ <= max_other_messages) return;
    fail(ErrorCode::unsupported_model,
         {"The model has more than ", max_other_messages, " attributes, tensors, functions and bodies."});
  }

  void parse_attribute(std::string_view bytes, AttributeProto& attribute) {
    count_message();
    attribute.encoded_size = bytes.size();
    for (Fields field(bytes); field.next();) {
      if (attribute.type == AttributeType::undefined) attribute.type = type_implied_by(field.number());
      switch (field.number()) {
        case attribute_field::name:
          attribute.name = field.bytes();
          break;
        case attribute_field::ref_attr_name:
          attribute.reference = field.bytes();
          break;
        case attribute_field::type:
          attribute.type = static_cast<AttributeType>(field.integer());
          break;
        case attribute_field::i:
        case attribute_field::ints:
          field.append_to(attribute.ints);
          break;
        case attribute_field::f:
        case attribute_field::floats:
          field.append_to(attribute.floats);
          break;
        case attribute_field::s:
        case attribute_field::strings:
        case attribute_field::tp:
          attribute.strings.push_back(field.bytes());
          break;
        case attribute_field::t:
          attribute.tensors.push_back(parse_tensor(field.bytes()));
          break;
        case attribute_field::sparse_tensor:
          parse_sparse_tensor(field.bytes(), attribute);
          break;
        case attribute_field::g:
        case attribute_field::graphs:
          parse_graph(field.bytes(), attribute.graphs.emplace_back());
          break;
        default:
          break;
      }
    }
  }

  void parse_sparse_tensor(std::string_view bytes, AttributeProto& attribute) {
    attribute.tensors.push_back(parse_tensor(find_bytes(bytes, sparse_tensor_field::values)));
    attribute.tensors.push_back(parse_tensor(find_bytes(bytes, sparse_tensor_field::indices)));
    attribute.ints.clear();
    for (Fields field(bytes); field.next();) {
      if (field.number() == sparse_tensor_field::dims) field.append_to(attribute.ints);
    }
  }

  TensorProto parse_tensor(std::string_view bytes) {
    count_message();
    TensorProto tensor;
    tensor.encoded = bytes;
    for (Fields field(bytes); field.next();) {
      switch (field.number()) {
        case tensor_field::name:
          tensor.name = field.bytes();
          break;
        case tensor_field::data_type:
          tensor.data_type = field.integer();
          break;
        case tensor_field::dims:
          field.append_to(tensor.dims);
          break;
        case tensor_field::data_location:
          tensor.is_external = field.integer() != 0;
          break;
        case tensor_field::external_data:
          parse_external_entry(field.bytes(), tensor);
          break;
        default:
          break;
      }
    }
    if (tensor.is_external && !tensor.location.empty() && seen_locations_[tensor.location]++ == 0) {
      model_.external_locations.push_back(tensor.location);
    }
    return tensor;
  }

  ModelProto model_;
  NameIndex seen_locations_;
  size_t other_messages_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string operator_key(std::string_view domain, std::string_view name, std::string_view overload) {
  return concat({domain.size(), ":", domain, name.size(), ":", name, overload});
}

const FunctionProto* ModelProto::function_called_by(const NodeProto& node) const {
  if (functions.empty()) return nullptr;
  const auto found = function_index.find(operator_key(node.domain, node.op_type, node.overload));
  return found == function_index.end() ? nullptr : &functions[found->second];
}

const OpDef* ModelProto::custom_operator_of(const NodeProto& node) const {
  for (const OpDef* def : custom_operators) {
    if (def->domain == node.domain && def->name == node.op_type) return def;
  }
  return nullptr;
}

ModelProto parse_model(std::string_view bytes) { return Parser().parse(bytes); }

}  // namespace firecrest::onnx
