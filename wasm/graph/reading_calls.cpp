#include <algorithm>

#include "core/graph/copy.h"
#include "core/graph/output_type.h"
#include "wasm/graph/calls.h"
#include "wasm/graph/conversions.h"
#include "wasm/graph/custom_operators.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

val ends(OpenGraph& open, const val& /*fields*/) {
  const auto describe = [](const GraphOutput& output) {
    return object_of({{"name", to_js(output.name)}, {"variable", id_of(output.variable)}});
  };
  return object_of(
      {{"inputs", ids_of(open.graph().inputs())}, {"outputs", array_of(open.graph().outputs(), describe)}});
}

val variables(OpenGraph& open, const val& /*fields*/) {
  std::vector<const Variable*> live;
  for (size_t id = 0; id < open.graph().variable_ids(); ++id) {
    const Variable& value = open.graph().variable_with_id(id);
    if (open.graph().holds(value) && (value.producer() || value.is_graph_input() || value.is_read()))
      live.push_back(&value);
  }
  return ids_of(live);
}

val variable(OpenGraph& open, const val& fields) {
  const Variable& value = open.variable(fields["variable"]);
  const std::span<const GraphOutput> outputs = open.graph().outputs();
  const bool is_result = value.is_graph_output() && value.producer();
  val facts =
      to_js(Signature{"", is_result ? shown_type(*std::ranges::find(outputs, &value, &GraphOutput::variable))
                                    : value.type()});
  facts.set("producer", id_of(value.producer()));
  facts.set("isConstant", value.constant() != nullptr);
  facts.set("isInput", value.is_graph_input());
  facts.set("isOutput", value.is_graph_output());
  return facts;
}

val users(OpenGraph& open, const val& fields) {
  return array_of(open.variable(fields["variable"]).users(), [](Use use) { return id_of(use.op); });
}

val constant_value(OpenGraph& open, const val& fields) {
  const Constant* constant = open.variable(fields["variable"]).constant();
  return constant ? tensor_to_js(constant->load().view(), open.graph().strings()) : val::null();
}

val describe_operator(OpenGraph& open, const val& fields) {
  const Operator& op = open.op(fields["op"]);
  return object_of({{"type", to_js(op.type())},
                    {"custom", custom_number_of(op.def())},
                    {"name", to_js(op.name())},
                    {"inputs", ids_of(op.inputs())},
                    {"outputs", ids_of(op.outputs())}});
}

val is_removed(OpenGraph& open, const val& fields) {
  const Graph& graph = open.graph();
  if (fields["op"].isNumber()) return val(graph.operator_with_id(fields["op"].as<size_t>()).is_removed());
  return val(!open.names().holds(graph.variable_with_id(fields["variable"].as<size_t>())));
}

void collect_custom_operators(const Graph& graph, const val& numbers) {
  for (const Operator* op : graph.sorted_operators()) {
    if (const val number = custom_number_of(op->def()); !number.isNull()) numbers.call<val>("push", number);
    for (const Graph* body : op->bodies()) collect_custom_operators(*body, numbers);
  }
}

/// Of the nodes that a file would hold.
val used_custom_operators(OpenGraph& open, const val& /*fields*/) {
  val numbers = val::array();
  if (!custom_operators().empty()) collect_custom_operators(copy_graph(open.graph()), numbers);
  return numbers;
}

constexpr GraphCall calls[] = {
    {"customOperators", Access::whole, used_custom_operators},
    {"ends", Access::read, ends},
    {"operators", Access::read,
     [](OpenGraph& open, const val&) { return ids_of(open.graph().sorted_operators()); }},
    {"variables", Access::read, variables},
    {"find", Access::read,
     [](OpenGraph& open, const val& fields) { return id_of(&open.names().find(text_of(fields["name"]))); }},
    {"variable", Access::read, variable},
    {"name", Access::read,
     [](OpenGraph& open, const val& fields) {
       return to_js(open.names().of(open.variable(fields["variable"])));
     }},
    {"users", Access::read, users},
    {"value", Access::read, constant_value},
    {"operator", Access::read, describe_operator},
    {"attributes", Access::read,
     [](OpenGraph& open, const val& fields) {
       return attributes_to_js(open.op(fields["op"]).attributes(), open.graph().strings());
     }},
    {"body", Access::read,
     [](OpenGraph& open, const val& fields) {
       const Body& body = open.op(fields["op"]).attributes().graph(text_of(fields["name"]));
       return workbench().keep(copy_graph(*body), open.has_been_rewritten);
     }},
    {"isRemoved", Access::read, is_removed},
};

}  // namespace

std::span<const GraphCall> reading_calls() { return calls; }

}  // namespace firecrest::editing
