#include "core/ops/control_flow.h"

#include <algorithm>

#include "core/graph/inference.h"
#include "core/ops/containers.h"
#include "core/ops/families.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

using Shape = std::optional<Dims>;

std::vector<ScanAxis> scan_axes(const Attributes& attributes, std::string_view prefix, size_t count) {
  const auto list = [&](std::string_view suffix) {
    const std::string name = concat({prefix, suffix});
    Ints values = attributes.has(name) ? attributes.ints(name) : Ints(count);
    if (values.size() != count)
      reject({"The attribute \"", name, "\" has ", values.size(), " entries; expected ", count, "."});
    return values;
  };
  const Ints axes = list("_axes");
  const Ints directions = list("_directions");
  std::vector<ScanAxis> result;
  for (size_t index = 0; index < count; ++index) {
    if (directions[index] != 0 && directions[index] != 1)
      reject({"The directions are ", to_string(directions), "; each must be 0 or 1."});
    result.push_back({axes[index], directions[index] == 1});
  }
  return result;
}

void check_single(const ValueType& type, DType dtype, std::string_view what) {
  if (type.dtype != dtype || !type.is_tensor() || (type.shape && never_equal(product(*type.shape), 1)))
    reject({what, " is ", type.to_string(), "; expected a single ", dtype_name(dtype), "."});
}

void check_sliceable(const ValueType& type) {
  if (!type.is_tensor()) reject({"A value that is ", type.to_string(), " cannot be sliced or stacked."});
  if (dtypes::packed.contains(type.dtype))
    fail(ErrorCode::unsupported_model, {"A ", dtype_name(type.dtype), " value cannot be sliced or stacked."});
}

const ValueType& result_type(const Graph& body, size_t output) {
  return body.outputs()[output].variable->type();
}

// Inference asks for dtypes first, so this is where a wrong number of outputs shows.
DType dtype_of_result(const Operator& op, size_t output) {
  const size_t conditions = op.is("Loop") ? 1 : 0;
  const Graph& body = *op.attributes().graph(op.is("If") ? "then_branch" : "body");
  if (body.outputs().size() != conditions + op.outputs().size() || op.outputs().empty()) {
    reject({"It has ", op.outputs().size(), " outputs, but its body gives ", body.outputs().size(),
            conditions > 0 ? ", of which the first is the condition." : "."});
  }
  if (!op.outputs()[output]) reject({"Output ", output, " is missing."});
  return result_type(body, conditions + output).dtype;
}

std::vector<ValueType> checked_entry_types(const Inference& in, const FlowLayout& layout, const Graph& body) {
  std::vector<const ValueType*> inputs;
  inputs.reserve(in.input_count());
  for (size_t index = 0; index < in.input_count(); ++index)
    inputs.push_back(in.has(index) ? &in.type(index) : nullptr);
  std::vector<ValueType> entry = entry_types(layout, inputs);
  if (body.inputs().size() != entry.size())
    reject({"Its body takes ", body.inputs().size(), " inputs; expected ", entry.size(), "."});
  for (size_t index = layout.counters; index < entry.size(); ++index) {
    const Variable& input = *body.inputs()[index];
    if (input.dtype() != entry[index].dtype) {
      reject({"Its body takes \"", input.name(), "\" as ", dtype_name(input.dtype()), ", but is given ",
              dtype_name(entry[index].dtype), "."});
    }
    if (!is_same_kind(input.type(), entry[index])) {
      reject({"Its body takes \"", input.name(), "\" as ", input.type().to_string(), ", but is given ",
              entry[index].to_string(), "."});
    }
  }
  return entry;
}

Substitutions outer_sizes(const Graph& body, std::span<const ValueType> given) {
  Substitutions sizes;
  for (size_t index = 0; index < given.size(); ++index) {
    const Shape& inner = body.inputs()[index]->shape();
    if (!inner || !given[index].is_tensor() || !given[index].has_rank(inner->size())) continue;
    for (size_t axis = 0; axis < inner->size(); ++axis) {
      if (!(*inner)[axis].is_static()) sizes.emplace_back((*inner)[axis], (*given[index].shape)[axis]);
    }
  }
  return sizes;
}

/// A size that comes out impossible is one of a body that cannot run on these inputs, and may never have to.
Shape outer_shape(const Graph& body, size_t output, const Substitutions& sizes) {
  Shape shape = result_type(body, output).shape;
  if (!shape) return shape;
  for (Dim& size : *shape) {
    try {
      size = substitute(size, sizes);
    } catch (const Error&) {
      size = -1;
    }
    if (size.is_static() && size.value() < 0) size = Dim::unknown();
  }
  return shape;
}

void infer_if(Inference& in) {
  const FlowLayout layout(in.def(), in.attributes(), in.input_count());
  if (layout.carried > 0) reject({"It has ", layout.carried + 1, " inputs; expected only the condition."});
  check_single(in.type(0), DType::boolean, "The condition");
  const Graph& then_branch = *in.attributes().graph("then_branch");
  const Graph& else_branch = *in.attributes().graph("else_branch");
  if (else_branch.outputs().size() != in.output_count()) {
    reject({"then_branch gives ", in.output_count(), " outputs and else_branch ",
            else_branch.outputs().size(), "; they must be as many."});
  }
  const Substitutions then_sizes = outer_sizes(then_branch, checked_entry_types(in, layout, then_branch));
  const Substitutions else_sizes = outer_sizes(else_branch, checked_entry_types(in, layout, else_branch));
  const std::optional<bool> condition = known_condition(in.type(0));
  for (size_t index = 0; index < in.output_count(); ++index) {
    const DType else_dtype = result_type(else_branch, index).dtype;
    if (else_dtype != in.output(index).dtype) {
      reject({"Output ", index, " is ", dtype_name(in.output(index).dtype), " in then_branch and ",
              dtype_name(else_dtype), " in else_branch; the dtypes must be equal."});
    }
    const ValueType& then_type = result_type(then_branch, index);
    if (const ValueType& else_type = result_type(else_branch, index); !is_same_kind(then_type, else_type)) {
      reject({"Output ", index, " is ", then_type.to_string(), " in then_branch and ", else_type.to_string(),
              " in else_branch."});
    }
    in.output(index) = kind_only(then_type);
    const Shape if_true = outer_shape(then_branch, index, then_sizes);
    const Shape if_false = outer_shape(else_branch, index, else_sizes);
    in.output(index).shape = !condition ? either_shape(if_true, if_false) : *condition ? if_true : if_false;
  }
}

/// Sets the shapes of the carried outputs, and gives the body's sizes as they are on any trip. It is an
/// induction: each size is assumed to stay as it entered, until a trip under those assumptions refutes it.
Substitutions infer_carried(Inference& in, const FlowLayout& layout, const Graph& body,
                            const std::vector<ValueType>& entry) {
  // A doubt may spread by just one value in each round. After these, no assumption is left.
  constexpr int patient_rounds = 8;
  std::vector<ValueType> steady = entry;
  for (int round = 0;; ++round) {
    Substitutions sizes = outer_sizes(body, steady);
    bool is_refuted = false;
    for (size_t index = 0; index < layout.carried; ++index) {
      const Shape& first = entry[layout.counters + index].shape;
      Shape& assumed = steady[layout.counters + index].shape;
      const Shape next =
          round < patient_rounds ? outer_shape(body, layout.conditions + index, sizes) : Shape();
      const Shape holding = either_shape(assumed, next);
      is_refuted |= assumed && !holding;
      for (size_t axis = 0; holding && axis < holding->size(); ++axis)
        is_refuted |= (*assumed)[axis] == (*first)[axis] && (*holding)[axis] != (*first)[axis];
      assumed = holding;
      in.output(index).shape = either_shape(first, holding);
      if (!entry[layout.counters + index].is_tensor())
        in.output(index).shape = integer_sizes_of(in.output(index).shape);
    }
    if (!is_refuted) return sizes;
  }
}

void infer_trips(Inference& in, const FlowLayout& layout, const std::vector<ValueType>& entry, Dim trips) {
  const Graph& body = *in.attributes().graph("body");
  if (in.output_count() < layout.carried)
    reject({"It carries ", layout.carried, " values, but its body gives back ", in.output_count(), "."});
  for (size_t index = 0; index < layout.carried; ++index) {
    const Variable& input = *body.inputs()[layout.counters + index];
    if (input.dtype() != in.output(index).dtype) {
      reject({"The carried value \"", input.name(), "\" enters the body as ", dtype_name(input.dtype()),
              " and leaves it as ", dtype_name(in.output(index).dtype), "; the dtypes must be equal."});
    }
    // An optional may come back as what it holds.
    ValueType leaving = in.output(index) = kind_only(result_type(body, layout.conditions + index));
    leaving.is_optional |= input.type().is_optional;
    if (!is_same_kind(input.type(), leaving)) {
      reject({"The carried value \"", input.name(), "\" enters the body as ", input.type().to_string(),
              " and leaves it as ", leaving.to_string(), "."});
    }
  }
  const Substitutions sizes = infer_carried(in, layout, body, entry);
  size_t index = layout.carried;
  for (const ScanAxis stacking : stacking_axes(in.attributes(), in.output_count() - layout.carried)) {
    check_sliceable(result_type(body, layout.conditions + index));
    Shape& shape = in.output(index).shape = outer_shape(body, layout.conditions + index, sizes);
    if (shape) shape->insert(shape->begin() + resolve_axis(stacking.axis, shape->size() + 1), trips);
    ++index;
  }
}

void infer_loop(Inference& in) {
  const FlowLayout layout(in.def(), in.attributes(), in.input_count());
  const Graph& body = *in.attributes().graph("body");
  const std::vector<ValueType> entry = checked_entry_types(in, layout, body);
  if (in.has(0)) check_single(in.type(0), DType::int64, "The trip count");
  if (in.has(1)) check_single(in.type(1), DType::boolean, "The condition");
  check_single(body.inputs()[0]->type(), DType::int64, "The trip number that its body takes");
  check_single(body.inputs()[1]->type(), DType::boolean, "The condition that its body takes");
  check_single(result_type(body, 0), DType::boolean, "The condition that its body gives");
  const bool never_breaks =
      (!in.has(1) || known_condition(in.type(1)) == true) && known_condition(result_type(body, 0)) == true;
  const Dims* count = never_breaks && in.has(0) ? in.elements(0) : nullptr;
  infer_trips(in, layout, entry, count ? max(count->front(), 0) : Dim::unknown());
}

void infer_scan(Inference& in) {
  const FlowLayout layout(in.def(), in.attributes(), in.input_count());
  const std::vector<ValueType> entry = checked_entry_types(in, layout, *in.attributes().graph("body"));
  Dim trips = Dim::unknown();
  for (size_t index = 0; index < layout.scanned.size(); ++index) {
    const Shape& shape = in.type(layout.carried + index).shape;
    if (!shape) continue;
    const Dim length = (*shape)[resolve_axis(layout.scanned[index].axis, shape->size())];
    trips = unify(trips, length, "The lengths of the scanned inputs");
  }
  infer_trips(in, layout, entry, trips);
}

/// None has a kernel: the runtime runs the bodies. `any_container` also lets inference see inputs of
/// unknown rank.
OpDef& with_bodies(OpDef& def, std::string_view inputs, std::string_view outputs) {
  return def.input(inputs, dtypes::all)
      .mixed()
      .output(outputs, dtypes::all)
      .mixed()
      .integer("captures", 0)
      .output_dtype(dtype_of_result)
      .any_container()
      .shapes_from_running();
}

}  // namespace

FlowLayout::FlowLayout(const OpDef& def, const Attributes& attributes, size_t input_count) {
  const bool is_scan = def.name == "Scan";
  conditions = def.name == "Loop" ? 1 : 0;
  counters = 2 * conditions;
  controls = def.name == "If" ? 1 : counters;
  const auto values = static_cast<int64_t>(std::max(input_count, controls) - controls);
  const int64_t captured = attributes.integer("captures");
  if (captured < 0 || captured > values) reject({"It cannot capture ", captured, " of ", values, " values."});
  const int64_t sliced = is_scan ? attributes.integer("num_scan_inputs") : 0;
  if (is_scan && (sliced < 1 || sliced > values - captured))
    reject({"num_scan_inputs is ", sliced, "; expected from 1 to ", values - captured, ", its inputs."});
  captures = static_cast<size_t>(captured);
  carried = static_cast<size_t>(values - captured - sliced);
  scanned = scan_axes(attributes, "scan_input", static_cast<size_t>(sliced));
}

std::vector<ScanAxis> stacking_axes(const Attributes& attributes, size_t count) {
  return scan_axes(attributes, "scan_output", count);
}

std::vector<ValueType> entry_types(const FlowLayout& layout, std::span<const ValueType* const> inputs) {
  std::vector<ValueType> types(layout.body_inputs());
  for (size_t index = layout.counters; index < types.size(); ++index) {
    const ValueType* source = inputs[layout.source_of(index)];
    if (!source) reject({"Input ", layout.source_of(index), " is missing."});
    types[index] = kind_only(*source);
    types[index].shape = source->shape;
  }
  for (size_t index = 0; index < layout.scanned.size(); ++index) {
    ValueType& type = types[layout.first_scanned() + index];
    check_sliceable(type);
    if (type.shape)
      type.shape->erase(type.shape->begin() + resolve_axis(layout.scanned[index].axis, type.shape->size()));
  }
  return types;
}

std::vector<ValueType> entry_types(const FlowLayout& layout, std::span<Variable* const> inputs) {
  return entry_types(layout, types_of(inputs));
}

std::optional<bool> known_condition(const ValueType& condition) {
  if (!condition.elements || condition.elements->size() != 1 || !condition.elements->front().is_static())
    return std::nullopt;
  return condition.elements->front() != 0;
}

void define_control_flow(OpDefs& ops) {
  with_bodies(ops.emplace_back("If", "The results of one of two graphs.").input("cond", DType::boolean),
              "captured", "outputs")
      .required_attribute("then_branch", AttributeKind::graph)
      .required_attribute("else_branch", AttributeKind::graph)
      .infer(infer_if);

  with_bodies(ops.emplace_back("Loop", "Runs a graph up to `M` times, for as long as a condition holds.")
                  .input("M", DType::int64)
                  .optional()
                  .input("cond", DType::boolean)
                  .optional(),
              "v_initial", "v_final_and_scan_outputs")
      .required_attribute("body", AttributeKind::graph)
      .infer(infer_loop);

  with_bodies(ops.emplace_back("Scan", "Runs a graph on each slice of its inputs, and stacks the results."),
              "initial_state_and_scan_inputs", "final_state_and_scan_outputs")
      .since(8)
      .required_attribute("body", AttributeKind::graph)
      .required_attribute("num_scan_inputs", AttributeKind::integer)
      .optional_attribute("scan_input_axes", AttributeKind::integers)
      .optional_attribute("scan_input_directions", AttributeKind::integers)
      .optional_attribute("scan_output_axes", AttributeKind::integers)
      .optional_attribute("scan_output_directions", AttributeKind::integers)
      .infer(infer_scan);
}

}  // namespace firecrest
