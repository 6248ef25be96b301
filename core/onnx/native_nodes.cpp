#include "core/onnx/native_nodes.h"

#include "core/onnx/attribute_values.h"
#include "core/onnx/fields.h"
#include "core/onnx/size_programs.h"
#include "core/ops/registry.h"

namespace firecrest::onnx {

void check_domain_version(std::string_view model) {
  for (Fields import(model); import.next();) {
    if (import.number() != model_field::opset_import) continue;
    if (find_bytes(import.bytes(), opset_field::domain) != firecrest_domain) continue;
    for (Fields field(import.bytes()); field.next();) {
      if (field.number() != opset_field::version || field.integer() <= firecrest_domain_version) continue;
      fail(ErrorCode::unsupported_model,
           {"The model uses version ", field.integer(), " of ", firecrest_domain,
            ", and this firecrest knows up to ", firecrest_domain_version,
            ". Update firecrest, or convert the model again."});
    }
  }
}

bool is_native(const NodeProto& node) {
  return node.domain == firecrest_domain &&
         (node.op_type == premise_node || find_operator(firecrest_domain, node.op_type));
}

std::vector<Variable*> add_native(const NodeProto& node, std::vector<Variable*> inputs,
                                  const TensorReader& tensors, Graph& graph) {
  Attributes attributes;
  for (const AttributeProto& attribute : node.attributes)
    attributes.set(attribute.name, read_attribute(attribute, tensors));
  const bool is_premise = node.op_type == premise_node;
  if (is_premise || node.op_type == "Sizes") {
    const Ints* program = std::get_if<Ints>(attributes.find("values"));
    const Dims sizes = program ? decode_sizes(*program, inputs) : Dims();
    if (!program || (is_premise && sizes.size() != 2)) fail_malformed();
    if (is_premise) {
      graph.add_premise({std::string(node.name), sizes[0], sizes[1]});
      return {};
    }
    attributes.set("values", sizes);
    inputs.clear();
  }
  std::vector<bool> wanted;
  for (const std::string_view output : node.outputs) wanted.push_back(!output.empty());
  const auto outputs = graph
                           .add_operator(operator_named(node.op_type), std::move(inputs),
                                         std::move(attributes), wanted, std::string(node.name))
                           .outputs();
  return {outputs.begin(), outputs.end()};
}

}  // namespace firecrest::onnx
