#include <algorithm>
#include <utility>

#include "core/base/convert.h"
#include "core/graph/late_values.h"
#include "core/ops/containers.h"
#include "core/passes/folding_budget.h"
#include "core/passes/pipeline.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

/// A result may outgrow its inputs by this much. Past it, as with a large Expand, the operator stays.
constexpr uint64_t max_growth_bytes = 1 << 20;
/// The same for a file, where it is about what the operator and its names would take.
constexpr int64_t max_file_growth_bytes = 512;
/// Larger results stay lazy, so that a transposed or cast weight is in memory only while it is packed.
constexpr uint64_t max_eager_bytes = 1 << 14;
/// Where only running tells how large the result is, this bounds the operands instead.
constexpr uint64_t max_late_input_bytes = 1 << 16;

using Operands = std::vector<std::optional<Constant>>;

/// The inputs that are a layer's weights or a table of embeddings, or are packed along with those.
struct WeightInputs {
  std::string_view op_type;
  size_t first;
  size_t last;
};
constexpr WeightInputs weight_inputs[] = {
    {"Gather", 0, 0},
    {"Conv", 1, 1},
    {"ConvTranspose", 1, 1},
    {"Gemm", 1, 1},
    {"MatMul", 1, 1},
    {"ConvInteger", 1, 1},
    {"MatMulInteger", 1, 1},
    {"QuantizedConv", 1, 1},
    {"QuantizedMatMul", 1, 1},
    {"LSTM", 1, 2},
    {"GRU", 1, 2},
    {"RNN", 1, 2},
    {"com.microsoft.MatMulNBits", 1, 3},
    {"com.microsoft.GatherBlockQuantized", 2, 3},
};

bool holds_weights(const Operator& op, size_t input) {
  const WeightInputs* listed = std::ranges::find(weight_inputs, op.type(), &WeightInputs::op_type);
  return listed != std::end(weight_inputs) && input >= listed->first && input <= listed->last;
}

bool has_first_output(const Operator& op) { return !op.outputs().empty() && op.outputs()[0]; }

/// Whether a layer takes the value as its weights, at most a few operators on. Weights must be a constant to
/// be packed, also where a model generates them or widens them from a narrower type.
bool becomes_weights(const Variable& value, InputTest takes_weights = holds_weights,
                     int operators_between = 4) {
  return std::ranges::any_of(value.users(), [&](Use use) {
    const Operator& user = *use.op;
    if (takes_weights(user, use.input)) return true;
    const auto is_ready = [&](const Variable* input) {
      return !input || input == &value || input->constant();
    };
    return operators_between > 0 && has_first_output(user) && std::ranges::all_of(user.inputs(), is_ready) &&
           becomes_weights(user.output(), takes_weights, operators_between - 1);
  });
}

void evaluate(const OpDef& def, const Attributes& attributes, const Operands& operands,
              std::vector<TensorView> outputs, StringTable& strings, LateValues* late = nullptr) {
  const auto is_empty = [](const TensorView& out) { return !out.present() || out.count() == 0; };
  if (!late && std::ranges::all_of(outputs, is_empty)) return;
  std::vector<Tensor> loaded(std::max(operands.size(), def.inputs.size()));
  std::vector<TensorView> inputs(loaded.size());
  for (size_t index = 0; index < operands.size(); ++index) {
    if (operands[index]) inputs[index] = (loaded[index] = operands[index]->load()).view();
  }
  outputs.resize(std::max(outputs.size(), def.outputs.size()));
  if (def.is_view) {
    std::ranges::copy(inputs[0].bytes(), outputs[0].bytes().begin());
  } else {
    def.reference_kernel({def, attributes, inputs, outputs, strings, nullptr, late});
  }
}

template <typename Compute>
void blaming(const Operator& op, Compute compute) {
  try {
    compute();
  } catch (const Error& error) {
    op.blame(error, error.code() == ErrorCode::run_failed ? ErrorCode::invalid_model : error.code());
  }
}

/// Only integers can be out of range, as indices, or be divided by zero.
bool may_fail_on_its_data(const Operator& op) {
  return !op.def().is_view && std::ranges::any_of(op.inputs(), [](const Variable* input) {
    return input && dtypes::integers.contains(input->dtype());
  });
}

struct Results final : LateValues {
  explicit Results(const Operator& op) : outputs(op.outputs()), tensors(outputs.size()) {}

  TensorView allocate_output(size_t index, IntSpan shape) override {
    if (index >= outputs.size() || !outputs[index]) return {};
    return (tensors[index] = Tensor(outputs[index]->dtype(), Ints(shape.begin(), shape.end()))).view();
  }

  // No operator on containers is folded.
  SharedContainer take_container(size_t /*input*/) override { return nullptr; }
  void set_container(size_t /*output*/, SharedContainer /*value*/) override {}

  std::span<Variable* const> outputs;
  std::vector<Tensor> tensors;
};

Replacement fold_now(const Operator& op, const Operands& operands, Builder& b) {
  const bool is_late = op.def().has_shapes_from_running;
  Results results(op);
  std::vector<TensorView> views(op.outputs().size());
  for (size_t index = 0; index < views.size(); ++index) {
    const Variable* output = op.outputs()[index];
    if (!output) continue;
    views[index] = is_late ? TensorView{output->dtype()}
                           : results.allocate_output(index, *static_sizes(*output->shape()));
  }
  blaming(op, [&] {
    evaluate(op.def(), op.attributes(), operands, views, b.graph().strings(), is_late ? &results : nullptr);
  });
  std::vector<Variable*> constants(views.size());
  for (size_t index = 0; index < views.size(); ++index) {
    if (op.outputs()[index]) constants[index] = &b.constant(Constant(results.tensors[index]));
  }
  return constants;
}

int64_t bytes_of_results(const Replacement& folded) {
  int64_t bytes = 0;
  for (const Variable* value : folded.outputs) {
    if (value) bytes += static_cast<int64_t>(byte_size(value->dtype(), value->constant()->shape()));
  }
  return bytes;
}

}  // namespace

// Small integer results that inference has worked out become constants, or expressions over input sizes.
Replacement fold_shape_arithmetic(const Operator& op, Builder& b) {
  if (op.outputs().size() != 1 || !has_first_output(op) || op.is("Sizes")) return no_change;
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
  const OpDef& def = op.def();
  if ((!def.reference_kernel && !def.is_view) || def.is_random) return no_change;
  if (handles_containers(op)) return no_change;
  Operands operands;
  uint64_t input_bytes = 0;
  std::vector<Constant> present;
  for (const Variable* input : op.inputs()) {
    std::optional<Constant>& operand = operands.emplace_back();
    if (!input) continue;
    if (!input->constant()) return no_change;
    operand = *input->constant();
    input_bytes += byte_size(operand->dtype(), operand->shape());
    present.push_back(*operand);
  }
  if (def.has_shapes_from_running) {
    if (input_bytes > max_late_input_bytes) return no_change;
    const Replacement folded = fold_now(op, operands, b);
    return std::cmp_greater(bytes_of_results(folded), input_bytes + max_growth_bytes) ? no_change : folded;
  }
  uint64_t output_bytes = 0;
  for (const Variable* output : op.outputs()) {
    if (!output) continue;
    const std::optional<Ints> shape = output->shape() ? static_sizes(*output->shape()) : std::nullopt;
    if (!shape) return no_change;
    output_bytes += byte_size(output->dtype(), *shape);
  }
  if (output_bytes > input_bytes + max_growth_bytes &&
      !(has_first_output(op) && becomes_weights(op.output())))
    return no_change;
  // Declining for an operand that is on its way would make the graph depend on the speed of a download.
  const bool is_quick =
      output_bytes <= max_eager_bytes && std::ranges::all_of(present, &Constant::has_arrived);
  if (is_quick || !may_fold_lazily(op)) return fold_now(op, operands, b);
  const auto fill = [&def, attributes = op.attributes(), operands, &strings = b.graph().strings()](
                        const TensorView& into) { evaluate(def, attributes, operands, {into}, strings); };
  return b.constant(
      Constant(op.output().dtype(), *static_sizes(*op.output().shape()), fill, std::move(present)));
}

Replacement fold_weights(const Operator& op, Builder& b, InputTest takes_weights) {
  const bool is_on_constants =
      std::ranges::all_of(op.inputs(), [](const Variable* input) { return !input || input->constant(); });
  const bool gives_weights =
      is_on_constants && has_first_output(op) && becomes_weights(op.output(), takes_weights);
  return gives_weights ? fold_constants(op, b) : no_change;
}

Replacement fold_constants_without_growth(const Operator& op, Builder& b) {
  int64_t growth = 0;
  for (const Variable* input : op.inputs()) {
    if (!input) continue;
    if (!input->constant()) return no_change;
    // What others read stays in the file.
    const std::span<const Use> users = input->users();
    if (!input->is_graph_output() && std::ranges::all_of(users, [&](Use use) { return use.op == &op; }))
      growth -= static_cast<int64_t>(byte_size(input->dtype(), input->constant()->shape()) / users.size());
  }
  if (op.def().has_shapes_from_running) {
    const Replacement folded = fold_constants(op, b);
    return growth + bytes_of_results(folded) > max_file_growth_bytes ? no_change : folded;
  }
  for (const Variable* output : op.outputs()) {
    const std::optional<Ints> shape =
        output && output->shape() ? static_sizes(*output->shape()) : std::nullopt;
    if (shape) growth += static_cast<int64_t>(byte_size(output->dtype(), *shape));
  }
  if (growth > max_file_growth_bytes) return no_change;
  Replacement folded = fold_constants(op, b);
  // Left until the file is written, a failure would name no node, and refuse a body that may never run.
  if (!folded.outputs.empty() && folded.outputs[0] && may_fail_on_its_data(op)) {
    blaming(op, [&] { folded.outputs[0]->constant()->load(); });
  }
  return folded;
}

}  // namespace firecrest::rules

bool firecrest::has_unfolded_weights(const Graph& graph) {
  std::vector<bool> is_foldable(graph.operator_ids());
  const auto is_folded_later = [&](const Variable* value) {
    return value->producer() && is_foldable[value->producer()->id()];
  };
  const auto is_fixed = [&](const Variable* value) {
    return !value || value->constant() || is_folded_later(value);
  };
  for (const Operator* op : graph.sorted_operators()) {
    for (size_t index = 0; index < op->inputs().size(); ++index) {
      const Variable* input = op->inputs()[index];
      if (input && is_folded_later(input) && rules::holds_weights(*op, index)) return true;
    }
    if (std::ranges::any_of(op->bodies(), [](const Graph* body) { return has_unfolded_weights(*body); }))
      return true;
    is_foldable[op->id()] = !op->inputs().empty() && std::ranges::all_of(op->inputs(), is_fixed);
  }
  return false;
}
