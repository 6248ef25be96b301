#include <algorithm>

#include "core/base/convert.h"
#include "core/ops/builder.h"
#include "core/passes/include_graph.h"
#include "wasm/graph/calls.h"
#include "wasm/graph/conversions.h"
#include "wasm/graph/descriptors.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

Replacing replacing_of(const val& fields) {
  return fields["anyType"].isTrue() ? Replacing::any_type : Replacing::same_type;
}

size_t position_of(const val& fields) { return fields["position"].as<size_t>(); }

/// Makes a call of a change that has no result.
template <void (*make)(OpenGraph&, Edit&, const val&)>
val as_edit(OpenGraph& open, const val& fields) {
  return open.change([&](Change& change) {
    Edit& edit = change.edit();
    make(open, edit, fields);
    return val::undefined();
  });
}

/// A callback's additions belong to the change that called it.
template <typename Add>
val build(OpenGraph& open, Add add) {
  return open.lender() ? add() : open.change([&](Change&) { return add(); });
}

/// Inputs and outputs keep their names, so none can take that of another.
void check_not_an_end(OpenGraph& open, const std::string& name, const Variable* unless) {
  const Graph& graph = open.graph();
  const auto input = std::ranges::find(graph.inputs(), name, &Variable::name);
  const auto output = std::ranges::find(graph.outputs(), name, &GraphOutput::name);
  const bool is_input = input != graph.inputs().end() && *input != unless;
  if (is_input || (output != graph.outputs().end() && output->variable != unless)) {
    fail(ErrorCode::invalid_edit,
         {"The graph already has an ", is_input ? "input" : "output", " named \"", name, "\"."});
  }
}

/// A variable's id, or a literal that js/graph/operands.ts has made.
Variable* operand_from_js(OpenGraph& open, const val& operand) {
  if (operand.isNull()) return nullptr;
  if (operand.isNumber()) return &open.variable(operand);
  Builder b(open.graph());
  if (const val items = operand["items"]; !items.isUndefined()) {
    std::vector<Variable*> values;
    for (const val& item : items_of(items)) values.push_back(operand_from_js(open, item));
    if (!values.empty()) return &b.add("SequenceConstruct", std::move(values));
    return &b.add("SequenceEmpty", {}, {{"dtype", static_cast<int64_t>(dtype_of(operand))}});
  }
  const Tensor given = tensor_from_js(operand["tensor"], open.graph().strings());
  const DType dtype = dtype_of(operand);
  return &b.constant(Constant(
      dtype == given.dtype() ? given : make_tensor(dtype, given.shape(), read_as<double>(given.view()))));
}

val add_operator(OpenGraph& open, const val& fields) {
  const std::string name = fields["name"].isString() ? text_of(fields["name"])
                           : open.lender()           ? *open.lender()
                                                     : "";
  return build(open, [&] {
    std::vector<Variable*> inputs;
    for (const val& operand : items_of(fields["inputs"])) inputs.push_back(operand_from_js(open, operand));
    return id_of(&open.graph().add_operator(definition_of(fields["type"]), std::move(inputs),
                                            attributes_from_js(fields["attributes"], open.graph().strings()),
                                            emscripten::vecFromJSArray<bool>(fields["wanted"]), name));
  });
}

val add_constant(OpenGraph& open, const val& fields) {
  Constant value(tensor_from_js(fields["tensor"], open.graph().strings()));
  return id_of(&open.graph().add_constant(std::move(value), text_of(fields["name"])));
}

val add_input(OpenGraph& open, const val& fields) {
  const std::string name = text_of(fields["name"]);
  check_not_an_end(open, name, nullptr);
  return open.change(
      [&](Change&) { return id_of(&open.graph().add_input(name, type_from_js(fields["type"]))); });
}

val add_variable(OpenGraph& open, const val& fields) {
  const val type = fields["type"];
  return open.change([&](Change& change) {
    Edit& edit = change.edit();
    return id_of(&edit.add_variable(text_of(fields["name"]),
                                    type.isNumber() ? open.variable(type).type() : type_from_js(type)));
  });
}

void add_output(OpenGraph& open, Edit& edit, const val& fields) {
  Variable& value = open.variable(fields["variable"]);
  const std::string name = text_of(fields["name"]);
  check_not_an_end(open, name, &value);
  edit.add_graph_output(name, value);
}

val rename(OpenGraph& open, const val& fields) {
  Variable& value = open.variable(fields["variable"]);
  const std::string old_name = text_of(fields["from"]);
  const std::string name = text_of(fields["name"]);
  Graph& graph = open.graph();
  std::vector<GraphOutput> outputs(graph.outputs().begin(), graph.outputs().end());
  if (name == old_name) return val::undefined();
  const bool is_output = std::ranges::find(outputs, name, &GraphOutput::name) != outputs.end();
  check_not_an_end(open, name, is_output ? nullptr : &value);
  return open.change([&](Change& change) {
    Edit& edit = change.edit();
    // Renaming an output that is also an input, under another name, leaves the input alone.
    if (!value.is_graph_input() || value.name() == old_name) open.names().claim(value, name);
    for (const GraphOutput& output : outputs) edit.remove_graph_output(output.name);
    for (GraphOutput& output : outputs) {
      const bool is_renamed = output.variable == &value && output.name == old_name;
      graph.add_output(is_renamed ? name : output.name, *output.variable, std::move(output.declared));
    }
    return val::undefined();
  });
}

val replace_operator(OpenGraph& open, const val& fields) {
  return open.change([&](Change& change) {
    Edit& edit = change.edit();
    return id_of(&edit.replace_operator(open.op(fields["op"]), definition_of(fields["type"]),
                                        attributes_from_js(fields["attributes"], open.graph().strings()),
                                        replacing_of(fields)));
  });
}

val copy_operator(OpenGraph& open, const val& fields) {
  return open.change([&](Change& change) {
    Edit& edit = change.edit();
    return id_of(&edit.copy_operator(open.op(fields["op"])));
  });
}

val include(OpenGraph& open, const val& fields) {
  const std::shared_ptr<OpenGraph> other = workbench().find(fields["other"]);
  const OpenGraph::Use use(*other, Access::whole);
  const std::vector<Variable*> inputs = open.variables(fields["inputs"]);
  for (size_t index = 0; other->has_been_rewritten && index < inputs.size(); ++index) {
    const Variable& input = *other->graph().inputs()[index];
    if (!input.shape() || inputs[index]->shape()) continue;
    fail(ErrorCode::invalid_edit, {"An optimised graph relies on the shape of \"", input.name(),
                                   "\", so it cannot be given a value of unknown rank."});
  }
  val results =
      open.change([&](Change&) { return ids_of(include_graph(open.graph(), other->graph(), inputs)); });
  open.has_been_rewritten |= other->has_been_rewritten;
  return results;
}

val begin_edit(OpenGraph& open, const val& /*fields*/) {
  open.open_change = open.begin_change();
  return val::undefined();
}

val end_edit(OpenGraph& open, const val& fields) {
  const std::unique_ptr<Change> change = std::move(open.open_change);
  if (fields["commit"].isTrue()) change->commit();
  return val::undefined();
}

void append_input(OpenGraph& open, Edit& edit, const val& fields) {
  edit.append_input(open.op(fields["op"]), text_of(fields["port"]), open.variable(fields["variable"]));
}

void remove_input(OpenGraph& open, Edit& edit, const val& fields) {
  edit.remove_input(open.op(fields["op"]), position_of(fields));
}

void replace_input(OpenGraph& open, Edit& edit, const val& fields) {
  edit.replace_input(open.op(fields["op"]), position_of(fields), open.variable(fields["variable"]),
                     replacing_of(fields));
}

void append_output(OpenGraph& open, Edit& edit, const val& fields) {
  edit.append_output(open.op(fields["op"]), text_of(fields["port"]), open.variable(fields["variable"]));
}

void remove_output(OpenGraph& open, Edit& edit, const val& fields) {
  edit.remove_output(open.op(fields["op"]), position_of(fields));
}

void replace_output(OpenGraph& open, Edit& edit, const val& fields) {
  edit.replace_output(open.op(fields["op"]), position_of(fields), open.variable(fields["variable"]),
                      replacing_of(fields));
}

void detach(OpenGraph& open, Edit& edit, const val& fields) { edit.detach(open.op(fields["op"])); }

void replace_all_uses(OpenGraph& open, Edit& edit, const val& fields) {
  edit.replace_all_uses(open.variable(fields["variable"]), open.variable(fields["replacement"]),
                        replacing_of(fields));
}

void remove_graph_output(OpenGraph& /*open*/, Edit& edit, const val& fields) {
  edit.remove_graph_output(text_of(fields["name"]));
}

void remove_graph_input(OpenGraph& open, Edit& edit, const val& fields) {
  edit.remove_graph_input(open.variable(fields["variable"]));
}

constexpr GraphCall calls[] = {
    {"add", Access::build, add_operator},
    {"constant", Access::build, add_constant},
    {"addInput", Access::edit, add_input},
    {"addVariable", Access::edit, add_variable},
    {"addGraphOutput", Access::edit, as_edit<add_output>},
    {"removeGraphOutput", Access::edit, as_edit<remove_graph_output>},
    {"removeGraphInput", Access::edit, as_edit<remove_graph_input>},
    // An edit does not remember names, so it could not undo this.
    {"rename", Access::whole, rename},
    {"replace", Access::edit, replace_operator},
    {"copy", Access::edit, copy_operator},
    {"detach", Access::edit, as_edit<detach>},
    {"appendInput", Access::edit, as_edit<append_input>},
    {"removeInput", Access::edit, as_edit<remove_input>},
    {"replaceInput", Access::edit, as_edit<replace_input>},
    {"appendOutput", Access::edit, as_edit<append_output>},
    {"removeOutput", Access::edit, as_edit<remove_output>},
    {"replaceOutput", Access::edit, as_edit<replace_output>},
    {"replaceAllUses", Access::edit, as_edit<replace_all_uses>},
    {"include", Access::edit, include},
    {"beginEdit", Access::whole, begin_edit},
    {"endEdit", Access::edit, end_edit},
};

}  // namespace

std::span<const GraphCall> editing_calls() { return calls; }

}  // namespace firecrest::editing
