#include "core/graph/inference.h"

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/graph/graph.h"
#include "core/graph/validation.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

DType output_dtype(const Operator& op, size_t index, std::span<const ValueType* const> inputs) {
  const Port& port = op.def().output_port(index);
  if (port.dtype_of_input >= 0) return inputs[port.dtype_of_input]->dtype;
  if (const std::optional<DType> only = port.dtypes.only()) return *only;
  const DType dtype = op.def().infer_dtype(op, index);
  if (!port.dtypes.contains(dtype)) {
    fail(ErrorCode::unsupported_model, {"Output \"", port.name, "\" would be ", dtype_name(dtype),
                                        "; expected one of ", port.dtypes.to_string(), "."});
  }
  return dtype;
}

/// How large the expression can be while no size is over 65,536.
double magnitude_bound(Dim size) {
  if (size.is_static()) return std::abs(static_cast<double>(size.value()));
  const Dims operands = size.operands();
  if (operands.empty()) return 0x1p16;
  double bound = magnitude_bound(operands[0]);
  for (const Dim operand : std::span(operands).subspan(1)) {
    const double other = magnitude_bound(operand);
    bound = size.kind() == DimKind::sum       ? bound + other
            : size.kind() == DimKind::product ? bound * other
                                              : std::max(bound, other);
  }
  return bound;
}

/// Expressions do not wrap, so one that could in int32 is left for a run to compute.
bool may_wrap(const ValueType& type) {
  return type.dtype == DType::int32 && type.elements && std::ranges::any_of(*type.elements, [](Dim element) {
           return !element.is_static() && magnitude_bound(element) > INT32_MAX;
         });
}

void check_inferred(ValueType& type) {
  if (!type.shape) {
    type.elements.reset();
    return;
  }
  // Symbols count as 1, which leaves the sizes that are impossible in every run.
  Ints least;
  for (const Dim dim : *type.shape) least.push_back(dim.is_static() ? dim.value() : 1);
  byte_size(type.dtype, least);
  if (!type.can_hold_elements() || may_wrap(type) ||
      (type.elements && std::ssize(*type.elements) != element_count(least))) {
    type.elements.reset();
  }
}

}  // namespace

Inference::Inference(const Operator& op, std::span<const ValueType* const> inputs,
                     std::span<const TensorView> data)
    : op_(op),
      inputs_(inputs),
      data_(data),
      outputs_(std::max(op.outputs().size(), op.def().outputs.size())) {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    outputs_[index].dtype = output_dtype(op, index, inputs);
    // It holds even where an input's rank is unknown, and `infer` is not called.
    if (op.def().output_port(index).max_rank == 0) outputs_[index].shape = Dims();
  }
}

const OpDef& Inference::def() const { return op_.def(); }
const Attributes& Inference::attributes() const { return op_.attributes(); }
size_t Inference::output_count() const { return op_.outputs().size(); }
bool Inference::wants(size_t output) const { return output < output_count() && op_.outputs()[output]; }

std::optional<Ints> Inference::ints(size_t input) const {
  return elements(input) ? static_sizes(*elements(input)) : std::nullopt;
}

std::optional<std::vector<double>> Inference::numbers(size_t input) const {
  if (input < data_.size() && data_[input].data) return read_as<double>(data_[input]);
  if (const Constant* constant = op_.input(input).constant()) return read_as<double>(constant->load().view());
  return std::nullopt;
}

Dim unify(Dim a, Dim b, std::string_view what) {
  if (never_equal(a, b))
    reject({what, " are ", a.to_string(), " and ", b.to_string(), "; they must be equal."});
  return b.is_static() || !a.is_bindable() ? b : a;
}

Dims unknown_dims(size_t rank) {
  if (rank > max_rank) reject({"The result would have rank ", rank, "; the limit is ", max_rank, "."});
  Dims dims(rank);
  std::ranges::generate(dims, Dim::unknown);
  return dims;
}

std::vector<ValueType> infer_outputs(const Operator& op, std::span<const ValueType* const> inputs,
                                     std::span<const TensorView> data) {
  check_inputs(op.def(), inputs);
  Inference inference(op, inputs, data);
  const auto has_rank = [](const ValueType* input) { return !input || input->shape; };
  if (op.def().takes_containers || std::ranges::all_of(inputs, has_rank)) op.def().infer_shapes(inference);
  std::vector<ValueType> outputs = inference.take_outputs();
  for (ValueType& type : outputs) check_inferred(type);
  return outputs;
}

}  // namespace firecrest
