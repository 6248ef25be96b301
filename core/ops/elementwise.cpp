#include "core/ops/elementwise.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/ops/element_offsets.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

template <typename Wide>
std::vector<Wide> broadcast_to(const TensorView& input, IntSpan shape) {
  std::vector<Wide> values = read_as<Wide>(input);
  if (std::ssize(values) == element_count(shape)) return values;
  std::vector<Wide> expanded;
  for (const auto offset : broadcast_offsets(input.shape, shape)) expanded.push_back(values[offset]);
  return expanded;
}

template <typename Wide>
void compute_in(DType wide, const KernelCall& call) {
  const TensorView& output = call.outputs[0];
  const ElementLoops& loops = *call.def.emit;
  const std::array scalars = scalar_operands(call.def, call.attributes);
  const auto operand = [&](size_t index) {
    if (index < call.inputs.size() && call.inputs[index].present()) {
      return broadcast_to<Wide>(call.inputs[index], output.shape);
    }
    Wide scalar{};
    widen<Wide>(DType::float64, &scalars[index], {&scalar, 1});
    return std::vector<Wide>(output.count(), scalar);
  };

  std::vector<Wide> result = operand(0);
  const auto combine_with = [&](const std::vector<Wide>& second, const std::vector<Wide>& third) {
    const void* operands[] = {result.data(), second.data(), third.data()};
    loop_for(loops, wide)(operands, result.data(), result.size());
  };
  if (call.def.inputs[0].arity == Arity::variadic) {
    for (size_t index = 1; index < call.inputs.size(); ++index) combine_with(operand(index), {});
  } else {
    combine_with(loops.operand_count > 1 ? operand(1) : std::vector<Wide>(),
                 loops.operand_count > 2 ? operand(2) : std::vector<Wide>());
  }
  write_from(result, output);
}

void reference_elementwise(const KernelCall& call) {
  DType wide = DType::int64;
  for (const TensorView& input : call.inputs) wide = widest(wide, input.dtype);
  if (wide == DType::float64) return compute_in<double>(wide, call);
  if (wide == DType::uint64) return compute_in<uint64_t>(wide, call);
  compute_in<int64_t>(wide, call);
}

/// One element of the result from one element of each input, where that can be told before a run.
std::optional<Dim> combine_elements(Inference& in, const Dims& operands) {
  const DType dtype = in.output().dtype;
  const std::optional<Ints> values = static_sizes(operands);
  if (!values) {
    // Sizes fit 32 bits, but would wrap in anything narrower.
    const bool follows = in.def().symbolic_formula && (dtypes::indices | DType::boolean).contains(dtype);
    return follows && operands.size() == in.def().emit->operand_count ? in.def().symbolic_formula(operands)
                                                                      : std::nullopt;
  }
  std::vector<Tensor> scalars;
  std::vector<TensorView> inputs(std::max(in.input_count(), in.def().inputs.size()));
  for (size_t index = 0; index < values->size(); ++index) {
    inputs[index] =
        scalars.emplace_back(make_tensor<int64_t>(in.dtype(index), {}, {(*values)[index]})).view();
  }
  const Tensor result(dtype, {});
  const TensorView output = result.view();
  StringTable no_strings;
  reference_elementwise({in.def(), in.attributes(), inputs, {&output, 1}, no_strings});
  return read_as<int64_t>(output)[0];
}

std::optional<Dims> infer_elements(Inference& in) {
  if (!in.output().can_hold_elements()) return std::nullopt;
  Dims elements;
  for (int64_t position = 0; position < product(*in.output().shape).value(); ++position) {
    Dims operands;
    for (size_t index = 0; index < in.input_count(); ++index) {
      const Dims* known = in.has(index) ? in.elements(index) : nullptr;
      if (!known) return std::nullopt;
      operands.push_back((*known)[known->size() == 1 ? 0 : position]);
    }
    const std::optional<Dim> element = combine_elements(in, operands);
    if (!element) return std::nullopt;
    elements.push_back(*element);
  }
  return elements;
}

AxisOrder common_order(Inference& in) {
  AxisOrder common = AxisOrder::unspecified;
  for (size_t index = 0; index < in.input_count(); ++index) {
    if (!in.has(index) || in.shape(index).size() != in.output().shape->size()) continue;
    const AxisOrder order = in.type(index).order;
    if (order == AxisOrder::unspecified) continue;
    if (common != AxisOrder::unspecified && common != order) return AxisOrder::unspecified;
    common = order;
  }
  return common;
}

void infer_elementwise(Inference& in) {
  infer_broadcast(in);
  in.output().elements = infer_elements(in);
}

double as_operand(const AttributeDef& def, const Attributes& attributes) {
  if (def.kind == AttributeKind::real) return attributes.real(def.name);
  if (def.kind == AttributeKind::integer) return static_cast<double>(attributes.integer(def.name));
  return static_cast<double>(std::ranges::find(def.choices, attributes.text(def.name)) - def.choices.begin());
}

}  // namespace

void infer_broadcast(Inference& in) {
  Dims shape;
  for (size_t index = 0; index < in.input_count(); ++index) {
    if (in.has(index)) shape = broadcast_shapes(shape, in.shape(index));
  }
  in.set_shape(std::move(shape));
  in.output().order = common_order(in);
}

OpDef& elementwise(OpDefs& ops, std::string_view name, std::string_view description) {
  return ops.emplace_back(name, description).infer(infer_elementwise).reference(reference_elementwise);
}

OpDef& unary(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes) {
  return elementwise(ops, name, description).input("X", dtypes).output("Y", Like{"X"});
}

OpDef& binary(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes) {
  return elementwise(ops, name, description).input("A", dtypes).input("B", Like{"A"}).output("C", Like{"A"});
}

OpDef& predicate(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes) {
  return elementwise(ops, name, description)
      .input("A", dtypes)
      .input("B", Like{"A"})
      .output("C", DType::boolean);
}

OpDef& folding(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes) {
  return elementwise(ops, name, description).input("data", dtypes).variadic().output("result", Like{"data"});
}

std::array<double, max_formula_operands> scalar_operands(const OpDef& def, const Attributes& attributes) {
  std::array<double, max_formula_operands> scalars{};
  size_t index = 0;
  for (const Port& port : def.inputs) scalars[index++] = port.value_if_absent;
  for (const AttributeDef& attribute : def.attributes) scalars[index++] = as_operand(attribute, attributes);
  return scalars;
}

DType widest(DType so_far, DType input) {
  if (so_far == DType::float64 || dtypes::floats.contains(input)) return DType::float64;
  return input == DType::uint64 ? input : so_far;
}

ElementLoop loop_for(const ElementLoops& loops, DType dtype) {
  if (dtype == DType::float32) return loops.float32;
  if (dtype == DType::float64) return loops.float64;
  return dtype == DType::uint64 ? loops.uint64 : loops.int64;
}

}  // namespace firecrest
