#include "core/onnx/body_import.h"

#include <algorithm>
#include <utility>

#include "core/graph/copy.h"
#include "core/onnx/outline.h"
#include "core/onnx/shortened_scan.h"
#include "core/onnx/value_types.h"
#include "core/ops/body_fitting.h"
#include "core/ops/containers.h"

namespace firecrest::onnx {
namespace {

/// Attempts at a body multiply with those at the bodies around it. Once they have wasted this many times the
/// size of the outermost, each body is imported just once, knowing only the dtypes of its inputs.
constexpr int64_t waste_factor = 32;

/// Old versions of the format had to list every initializer as an input too.
std::vector<const ValueInfoProto*> formal_inputs(const GraphProto& graph) {
  NameIndex initializers;
  for (const TensorProto& tensor : graph.initializers) initializers[tensor.name] = 0;
  std::vector<const ValueInfoProto*> inputs;
  for (const ValueInfoProto& input : graph.inputs) {
    if (!initializers.contains(input.name)) inputs.push_back(&input);
  }
  return inputs;
}

/// A Loop's trip number and condition are scalars, but some exporters declare and use them as vectors.
ValueType counter_type(const ValueInfoProto& input, DType dtype) {
  ValueType type{dtype, declared_type(input).has_rank(1) ? Dims{1} : Dims{}};
  // No trip starts unless the condition holds.
  if (dtype == DType::boolean) type.elements = Dims{1};
  return type;
}

/// A Loop that runs `each` on the items of the sequences among the draft's first `mapped` inputs, and on its
/// other inputs whole.
std::vector<Variable*> loop_over_items(const Draft& draft, const Graph& each, size_t mapped) {
  const Body body = std::make_shared<Graph>(draft.graph.make_relative());
  Builder outside = draft.builder();
  Builder inside(*body, draft.name);
  const auto add_input = [&](const ValueType& type) {
    return &body->add_input(concat({draft.name, "/", body->inputs().size()}),
                            as_body_input(type, kind_only(type)));
  };
  Variable* trip = add_input({DType::int64, Dims{}});
  body->add_output("goes_on", *add_input({DType::boolean, Dims{}}));
  std::vector<Variable*> operands(2);
  std::vector<const Variable*> results;
  for (const GraphOutput& output : each.outputs()) {
    results.push_back(output.variable);
    operands.push_back(
        &outside.add("SequenceEmpty", {}, {{"dtype", static_cast<int64_t>(results.back()->dtype())}}));
    add_input(operands.back()->type());
  }
  std::vector<StandIn> stand_ins;
  std::vector<Variable*> lengths;
  for (Variable* given : draft.inputs) {
    Variable* value = add_input(given->type());
    if (stand_ins.size() < mapped && given->type().is_sequence) {
      value = &inside.add("SequenceAt", {value, trip});
      lengths.push_back(&outside.add("SequenceLength", {given}));
    }
    stand_ins.push_back({each.inputs()[stand_ins.size()], value});
    operands.push_back(given);
  }
  // Going by the longest makes unequal lengths an error.
  operands[0] = &outside.add("Max", lengths);
  for (Variable* item : copy_operators(each, stand_ins, results, *body)) {
    const size_t position = body->outputs().size();
    body->add_output(concat({"items", position}),
                     inside.add("SequenceInsert", {body->inputs()[position + 1], item}));
  }
  return outside.add_with_outputs("Loop", operands,
                                  {{"body", body}, {"captures", static_cast<int64_t>(draft.inputs.size())}},
                                  std::vector(results.size(), true));
}

}  // namespace

/// A node with bodies, and the outer values that become inputs of them.
struct BodyImporter::Site {
  const NodeProto& node;
  const Scope& outer;
  Names captured;
};

void BodyImporter::add_bodies(Draft& draft, const NodeProto& node, const Scope& outer) {
  if (outer.depth >= max_nesting) {
    fail(ErrorCode::unsupported_model,
         {"The model nests graphs and function calls more than ", max_nesting, " deep."});
  }
  if (!outer.is_in_body) {
    spare_bytes_ = 0;
    for (const AttributeProto& attribute : node.attributes)
      spare_bytes_ += waste_factor * static_cast<int64_t>(attribute.encoded_size);
  }
  if (draft.def.name == "Scan" && draft.opset < 9) return add_batched_scan(draft, node, outer);
  if (draft.def.name == "SequenceMap") return add_map_as_loop(draft, node, outer);
  Site variables{node, outer};
  Site everything{node, outer};
  for (const std::string_view name : node.captures) {
    const Variable* value = outer.find(name);
    if (value) everything.captured.push_back(name);
    if (value && !value->constant()) variables.captured.push_back(name);
  }
  const size_t own_inputs = std::max<size_t>(draft.inputs.size(), node.op_type == "Loop" ? 2 : 1);
  try {
    try {
      draft.inputs.resize(own_inputs);
      add_bodies_capturing(draft, variables);
    } catch (const Error& error) {
      // A constant that does not fit a body may never have to. As an input, it can hide its shape.
      const bool has_constants = everything.captured.size() > variables.captured.size();
      if (!has_constants || !may_never_arise(error) || !may_experiment()) throw;
      draft.inputs.resize(own_inputs);
      add_bodies_capturing(draft, everything);
    }
  } catch (const Error& error) {
    rethrow_about({node.op_type, " node \"", draft.name, "\""}, error);
  }
}

// At opset 8, each value has a batch axis. That is a Scan over the batch, with today's Scan as its body.
void BodyImporter::add_batched_scan(Draft& draft, const NodeProto& node, const Scope& outer) {
  if (draft.inputs.empty()) draft.reject({"It has no inputs."});
  // The lengths, if there are any, go after the other inputs.
  std::ranges::rotate(draft.inputs, draft.inputs.begin() + 1);
  const bool has_lengths = draft.inputs.back() != nullptr;
  if (!has_lengths) draft.inputs.pop_back();
  const size_t own_inputs = draft.inputs.size();
  const Body item = std::make_shared<Graph>(draft.graph.make_relative());
  Draft inner{*item, draft.def, draft.name, 9, {}, draft.attributes};
  if (const std::optional<Ints> directions = inner.take_ints("directions"))
    inner.attributes.set("scan_input_directions", *directions);

  for (const std::string_view name : node.captures) {
    if (Variable* value = outer.find(name)) draft.inputs.push_back(value);
  }
  draft.attributes = {{"num_scan_inputs", static_cast<int64_t>(own_inputs)},
                      {"captures", static_cast<int64_t>(draft.inputs.size() - own_inputs)},
                      {"body", item}};
  try {
    const FlowLayout layout(draft.def, draft.attributes, draft.inputs.size());
    for (const ValueType& type : entry_types(layout, draft.inputs))
      item->add_input(concat({draft.name, "/", item->inputs().size()}), as_body_input(type, kind_only(type)));
  } catch (const Error& error) {
    rethrow_about({"Scan node \"", draft.name, "\""}, error);
  }
  inner.inputs.assign(item->inputs().begin(), item->inputs().begin() + own_inputs);
  Scope scope = outer.for_body(*item);
  size_t capture = own_inputs;
  for (const std::string_view name : node.captures)
    scope.define(name, outer.find(name) ? item->inputs()[capture++] : nullptr);

  std::optional<ShortenedScan> shortened;
  if (has_lengths) shortened.emplace(inner);
  add_bodies(inner, node, scope);
  inner.add_to_graph();
  if (shortened) shortened->pad_outputs(inner);
  for (Variable* result : *inner.results) item->add_output(concat({"item", item->outputs().size()}), *result);
  draft.wanted_outputs = inner.wanted_outputs;
}

void BodyImporter::add_map_as_loop(Draft& draft, const NodeProto& node, const Scope& outer) {
  if (node.attributes.size() != 1 || node.attributes[0].graphs.empty())
    draft.reject({"It needs exactly one attribute, the graph \"body\"."});
  const GraphProto& proto = node.attributes[0].graphs[0];
  Names names;
  for (const ValueInfoProto* input : formal_inputs(proto)) names.push_back(input->name);
  if (names.size() != draft.inputs.size())
    draft.reject({"It has ", draft.inputs.size(), " inputs, and its body takes ", names.size(), "."});
  if (const ValueType& first = draft.input(0).type(); !first.is_sequence)
    draft.reject({"Its first input is ", first.to_string(), "; expected a sequence."});

  Site site{node, outer};
  for (const std::string_view name : node.captures) {
    Variable* value = outer.find(name);
    if (!value) continue;
    site.captured.push_back(name);
    draft.inputs.push_back(value);
  }
  std::vector<ValueType> types;
  types.reserve(draft.inputs.size());
  for (size_t index = 0; index < draft.inputs.size(); ++index) {
    const ValueType& given = draft.input(index).type();
    types.push_back(as_body_input(given, kind_only(given)));
    if (index < names.size()) types.back().is_sequence = false;
  }
  try {
    draft.results = loop_over_items(draft, *build(site, proto, names, types), names.size());
  } catch (const Error& error) {
    rethrow_about({"SequenceMap node \"", draft.name, "\""}, error);
  }
}

void BodyImporter::add_bodies_capturing(Draft& draft, const Site& site) {
  for (const std::string_view name : site.captured) draft.inputs.push_back(site.outer.find(name));
  draft.attributes.set("captures", static_cast<int64_t>(site.captured.size()));
  for (const AttributeProto& attribute : site.node.attributes) {
    if (attribute.graphs.empty()) continue;
    const Body body = import_body(draft, site, attribute);
    draft.attributes.set(attribute.name, body);
    if (attribute.name == "else_branch") continue;
    draft.wanted_outputs.assign(body->outputs().size() - (site.node.op_type == "Loop" ? 1 : 0), true);
  }
}

Body BodyImporter::import_body(const Draft& draft, const Site& site, const AttributeProto& attribute) {
  const GraphProto& proto = attribute.graphs.front();
  const FlowLayout layout(draft.def, draft.attributes, draft.inputs.size());
  const std::vector<const ValueInfoProto*> formal = formal_inputs(proto);
  const size_t expected = site.node.op_type == "If" ? 0 : layout.first_capture();
  if (formal.size() != expected || expected != layout.first_capture()) {
    fail(ErrorCode::invalid_model, {"It has ", draft.inputs.size() - layout.captures, " inputs, and its ",
                                    attribute.name, " takes ", formal.size(), "; expected ",
                                    layout.controls + expected - layout.counters, " and ", expected, "."});
  }
  if (proto.outputs.empty()) fail(ErrorCode::invalid_model, {"Its ", attribute.name, " has no outputs."});

  Names names;
  for (const ValueInfoProto* input : formal) names.push_back(input->name);
  const std::vector<ValueType> entry = entry_types(layout, draft.inputs);
  std::vector<ValueType> widest;
  widest.reserve(entry.size());
  for (const ValueType& type : entry) widest.push_back(kind_only(type));
  for (size_t index = 0; index < layout.counters; ++index)
    widest[index] = counter_type(*formal[index], index == 0 ? DType::int64 : DType::boolean);

  bool is_retry = false;
  const auto attempt = [&](std::span<const ValueType> types) -> Body {
    if (std::exchange(is_retry, true)) spare_bytes_ -= static_cast<int64_t>(attribute.encoded_size);
    return build(site, proto, names, types);
  };
  try {
    const Body body = fit_body(layout, entry, widest, [&](std::span<const ValueType> types) {
      return may_experiment() ? attempt(types) : nullptr;
    });
    return body ? body : attempt(widest);
  } catch (const Error& error) {
    rethrow_about({"In ", attribute.name}, error);
  }
}

Body BodyImporter::build(const Site& site, const GraphProto& proto, const Names& inputs,
                         std::span<const ValueType> types) {
  Body body = std::make_shared<Graph>(site.outer.graph.make_relative());
  Scope scope = site.outer.for_body(*body);
  const auto add_input = [&](std::string_view name) {
    return &body->add_input(concat({scope.prefix, name}), types[body->inputs().size()]);
  };
  for (const std::string_view name : inputs) {
    scope.define(name, nullptr);
    scope.values.back() = add_input(name);
  }
  NameIndex positions;
  for (const std::string_view name : site.captured) {
    positions[name] = body->inputs().size();
    add_input(name);
  }
  // One branch may use a name for a value of its own that the other takes from outside.
  for (const std::string_view name : proto.free_names) {
    Variable* value = site.outer.find(name);
    if (positions.contains(name)) {
      value = body->inputs()[positions[name]];
    } else if (value) {
      value = &body->add_constant(*value->constant(), value->name());
    }
    scope.define(name, value);
  }
  fill_(proto, scope);
  return body;
}

}  // namespace firecrest::onnx
