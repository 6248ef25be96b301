#include <algorithm>

#include "core/base/convert.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

/// A result may outgrow its inputs by this much. Past it, as with a large Expand, the operator stays.
constexpr uint64_t max_growth_bytes = 1 << 20;
/// Larger results stay lazy, so that a transposed or cast weight is in memory only while it is packed.
constexpr uint64_t max_eager_bytes = 1 << 14;
/// Bounds how deep a lazy constant recurses, and how much it computes again on each load.
constexpr int max_lazy_cost = 8;

using Operands = std::vector<std::optional<Constant>>;

/// Whether a layer takes the value as its weights, at most a few operators on. Weights must be a constant to
/// be packed, also where a model generates them or widens them from a narrower type.
bool becomes_weights(const Variable& value, int operators_between = 4) {
  return std::ranges::any_of(value.users(), [&](Use use) {
    const Operator& user = *use.op;
    if (user.is("Conv") || user.is("Gemm") || user.is("MatMul")) return use.input == 1;
    const auto is_ready = [&](const Variable* input) {
      return !input || input == &value || input->constant();
    };
    return operators_between > 0 && std::ranges::all_of(user.inputs(), is_ready) &&
           becomes_weights(user.output(), operators_between - 1);
  });
}

void evaluate(const OpDef& def, const Attributes& attributes, const Operands& operands,
              std::vector<TensorView> outputs, StringTable& strings) {
  if (std::ranges::all_of(outputs, [](const TensorView& out) { return !out.present() || out.count() == 0; }))
    return;
  std::vector<Tensor> loaded(std::max(operands.size(), def.inputs.size()));
  std::vector<TensorView> inputs(loaded.size());
  for (size_t index = 0; index < operands.size(); ++index) {
    if (operands[index]) inputs[index] = (loaded[index] = operands[index]->load()).view();
  }
  outputs.resize(std::max(outputs.size(), def.outputs.size()));
  if (def.is_view) {
    std::ranges::copy(inputs[0].bytes(), outputs[0].bytes().begin());
  } else {
    def.reference_kernel({def, attributes, inputs, outputs, strings});
  }
}

Replacement fold_now(const Operator& op, const Operands& operands, Builder& b) {
  std::vector<Tensor> results(op.outputs().size());
  std::vector<TensorView> views(results.size());
  for (size_t index = 0; index < results.size(); ++index) {
    const Variable* output = op.outputs()[index];
    if (output)
      views[index] = (results[index] = Tensor(output->dtype(), *static_sizes(*output->shape()))).view();
  }
  try {
    evaluate(op.def(), op.attributes(), operands, views, b.graph().strings());
  } catch (const Error& error) {
    op.blame(error, error.code() == ErrorCode::run_failed ? ErrorCode::invalid_model : error.code());
  }
  std::vector<Variable*> constants(results.size());
  for (size_t index = 0; index < results.size(); ++index) {
    if (op.outputs()[index]) constants[index] = &b.constant(Constant(results[index]));
  }
  return constants;
}

}  // namespace

// Small integer results that inference has worked out become constants, or expressions over input sizes.
Replacement fold_shape_arithmetic(const Operator& op, Builder& b) {
  if (op.outputs().size() != 1 || op.is("Sizes")) return no_change;
  const ValueType& type = op.output().type();
  if (!type.elements || !std::ranges::all_of(*type.elements, &Dim::is_bindable)) return no_change;
  if (const std::optional<Ints> values = static_sizes(*type.elements)) {
    return b.constant(Constant(make_tensor(type.dtype, *static_sizes(*type.shape), *values)));
  }
  return b.add("Sizes", {},
               {{"values", *type.elements},
                {"dtype", static_cast<int64_t>(type.dtype)},
                {"scalar", int64_t{type.has_rank(0)}}});
}

Replacement fold_constants(const Operator& op, Builder& b) {
  if ((!op.def().reference_kernel && !op.def().is_view) || op.def().is_random) return no_change;
  Operands operands;
  uint64_t input_bytes = 0;
  std::vector<Constant> present;
  int cost = 1;
  for (const Variable* input : op.inputs()) {
    std::optional<Constant>& operand = operands.emplace_back();
    if (!input) continue;
    if (!input->constant()) return no_change;
    operand = *input->constant();
    input_bytes += byte_size(operand->dtype(), operand->shape());
    cost += operand->cost();
    present.push_back(*operand);
  }
  uint64_t output_bytes = 0;
  for (const Variable* output : op.outputs()) {
    if (!output) continue;
    const std::optional<Ints> shape = output->shape() ? static_sizes(*output->shape()) : std::nullopt;
    if (!shape) return no_change;
    output_bytes += byte_size(output->dtype(), *shape);
  }
  if (output_bytes > input_bytes + max_growth_bytes && !becomes_weights(op.output())) return no_change;
  if (output_bytes <= max_eager_bytes || op.outputs().size() > 1 || cost > max_lazy_cost) {
    return fold_now(op, operands, b);
  }
  const auto fill = [&def = op.def(), attributes = op.attributes(), operands, &strings = b.graph().strings()](
                        const TensorView& into) { evaluate(def, attributes, operands, {into}, strings); };
  return b.constant(
      Constant(op.output().dtype(), *static_sizes(*op.output().shape()), fill, std::move(present)));
}

}  // namespace firecrest::rules
