#include "wasm/graph/custom_operators.h"

#include <algorithm>
#include <deque>

#include "core/graph/inference.h"
#include "core/ops/registry.h"
#include "wasm/graph/conversions.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

struct CustomOperator : OpDef {
  CustomOperator() : OpDef("", "") {}

  /// An `OpDef` only borrows its texts.
  std::string_view keep(const val& text) { return texts.emplace_back(text_of(text)); }

  std::deque<std::string> texts;
  val callbacks;
};

struct Defined {
  std::vector<std::unique_ptr<CustomOperator>> owned;
  std::vector<const OpDef*> all;
};

Defined& defined() {
  static Defined instance;
  return instance;
}

val callback_of(const OpDef& def, const char* name) {
  return defined().owned[custom_number_of(def).as<size_t>()]->callbacks[name];
}

/// The size that the shape function has handed back. A name counts only if it is that of just one size.
Dim size_from_js(const val& size, const Inference& inference) {
  if (size.isNumber()) return static_cast<int64_t>(size.as<double>());
  if (size.isNull()) return Dim::unknown();
  const std::string name = text_of(size);
  std::optional<Dim> match;
  for (size_t input = 0; input < inference.input_count(); ++input) {
    if (!inference.has(input)) continue;
    for (const Dim known : inference.shape(input)) {
      if (known.is_static() || known.to_string() != name) continue;
      if (match.value_or(known) != known) return Dim::unknown();
      match = known;
    }
  }
  return match ? *match : Dim::unknown();
}

val describe_operand(const Inference& inference, size_t input) {
  if (!inference.has(input)) return val::null();
  val operand = to_js(Signature{"", inference.type(input)});
  if (inference.def().input_port(input).need != Need::data_for_shape) return operand;
  const std::optional<std::vector<double>> numbers = inference.numbers(input);
  if (numbers) operand.set("values", array_of(*numbers, [](double number) { return val(number); }));
  return operand;
}

void infer_in_js(Inference& inference) {
  val inputs = val::array();
  for (size_t input = 0; input < inference.input_count(); ++input)
    inputs.set(input, describe_operand(inference, input));
  // Tensor attributes of custom operators are never of strings, so any table serves.
  const val attributes = attributes_to_js(inference.attributes(), workbench().ancestor().strings());
  const val shapes =
      call_back(callback_of(inference.def(), "shape"),
                object_of({{"inputs", inputs}, {"attributes", attributes}}), ErrorCode::invalid_model);
  size_t output = 0;
  for (const val& sizes : items_of(shapes)) {
    Dims shape;
    for (const val& size : items_of(sizes)) shape.push_back(size_from_js(size, inference));
    inference.set_shape(std::move(shape), output++);
  }
}

void infer_custom(Inference& inference) {
  for (const auto& [name, value] : inference.attributes()) {
    const Constant* tensor = std::get_if<Constant>(&value);
    if (tensor && tensor->dtype() == DType::string)
      reject({"The attribute \"", name, "\" is a tensor of strings, which a custom operator cannot take."});
  }
  infer_in_js(inference);
}

void run_in_js(const KernelCall& call) {
  const auto lend = [&](const TensorView& tensor) { return tensor.present() ? to_js(tensor) : val::null(); };
  const auto lend_input = [&](const TensorView& tensor) {
    return tensor.dtype == DType::string ? tensor_to_js(tensor, call.strings) : lend(tensor);
  };
  const val results = call_back(callback_of(call.def, "kernel"),
                                object_of({{"inputs", array_of(call.inputs, lend_input)},
                                           {"outputs", array_of(call.outputs, lend)},
                                           {"attributes", attributes_to_js(call.attributes, call.strings)}}),
                                ErrorCode::run_failed);
  for (size_t index = 0; index < call.outputs.size(); ++index) {
    const TensorView& output = call.outputs[index];
    if (output.dtype == DType::string) fill_from_js(results[index], output, call.strings);
    normalize_bools(output);
  }
}

/// Shows the graph that is being built to a callback, which answers with variables of it.
std::vector<Variable*> build_in_js(const char* callback, const Operator& op, Builder& b, val fields) {
  struct Loan {
    ~Loan() { workbench().drop(id); }
    val id;
  };
  const auto open = std::make_shared<OpenGraph>(&b.graph());
  const Loan loan{workbench().keep(open)};
  const OpenGraph::Use use(*open, op.name());
  fields.set("graph", loan.id);
  fields.set("op", op.id());
  try {
    return open->variables(call_back(callback_of(op.def(), callback), fields, ErrorCode::invalid_edit));
  } catch (const Error& error) {
    op.blame(error, error.code());
  }
}

Replacement decompose_in_js(const Operator& op, Builder& b) {
  std::vector<Variable*> results = build_in_js("decompose", op, b, val::object());
  for (size_t index = 0; index < op.outputs().size(); ++index) {
    const Variable* output = op.outputs()[index];
    if (!output) continue;
    try {
      if (index >= results.size() || !results[index] || results[index]->producer() == &op)
        reject({"Its decomposition gives nothing new for \"", op.def().output_port(index).name, "\"."});
      check_replaceable(*output, *results[index]);
    } catch (const Error& error) {
      op.blame(error, ErrorCode::invalid_edit);
    }
  }
  return results;
}

void add_port(CustomOperator& def, const val& port, bool is_input) {
  const std::string_view name = def.keep(port["name"]);
  if (port["like"].isString()) {
    const Like like{def.keep(port["like"])};
    is_input ? def.input(name, like) : def.output(name, like);
  } else {
    DTypeSet dtypes;
    for (const std::string& dtype : texts_of(port["dtypes"])) dtypes = dtypes | dtype_named(dtype).value();
    is_input ? def.input(name, dtypes) : def.output(name, dtypes);
  }
  if (port["optional"].isTrue()) def.optional();
  if (port["variadic"].isTrue()) def.variadic();
  if (port["decidesShape"].isTrue()) def.decides_shape();
  if (port["inPlace"].isTrue()) def.destroyable();
  if (port["rank"].isNumber()) def.rank(port["rank"].as<size_t>());
}

void add_attribute(CustomOperator& def, const val& attribute) {
  def.optional_attribute(def.keep(attribute["name"]), kind_from_js(attribute["kind"]));
  AttributeDef& added = def.attributes.back();
  added.required = attribute["required"].isTrue();
  if (!attribute["value"].isUndefined())
    added.fallback = attribute_from_js(attribute, workbench().ancestor().strings());
}

}  // namespace

val define_custom_operator(const val& fields) {
  auto def = std::make_unique<CustomOperator>();
  def->type = def->keep(fields["type"]);
  def->domain = def->keep(fields["domain"]);
  def->name = def->keep(fields["name"]);
  def->since(fields["version"].as<int>());
  // Passes and steps go by the type, and would take it for the built-in operator.
  const bool is_taken = std::ranges::find(all_operators(), def->type, &OpDef::type) != all_operators().end();
  if (is_taken || def->type == "Constant" || find_operator(def->domain, def->name))
    fail(ErrorCode::invalid_edit, {"The custom operator ", def->type, " has the name of a built-in one."});

  for (const val& port : items_of(fields["inputs"])) add_port(*def, port, true);
  for (const val& port : items_of(fields["outputs"])) add_port(*def, port, false);
  for (const val& attribute : items_of(fields["attributes"])) add_attribute(*def, attribute);
  def->callbacks = fields["callbacks"];
  def->infer(infer_custom);
  if (!def->callbacks["kernel"].isUndefined()) def->reference(run_in_js);
  if (!def->callbacks["decompose"].isUndefined()) def->decompose(decompose_in_js);

  defined().all.push_back(defined().owned.emplace_back(std::move(def)).get());
  return val(defined().all.size() - 1);
}

std::span<const OpDef* const> custom_operators() { return defined().all; }

val custom_number_of(const OpDef& def) {
  const std::vector<const OpDef*>& all = defined().all;
  const auto found = std::ranges::find(all, &def);
  return found == all.end() ? val::null() : val(found - all.begin());
}

GradientRule custom_gradient_of(const OpDef& def) {
  if (custom_number_of(def).isNull() || callback_of(def, "gradient").isUndefined()) return {};
  return [](const Backward& backward, Builder& b) {
    return build_in_js("gradient", backward.op, b,
                       object_of({{"gradients", ids_of(backward.output_gradients)}}));
  };
}

}  // namespace firecrest::editing
