#include "core/passes/widening.h"

#include <algorithm>

#include "core/ops/containers.h"

namespace firecrest {
namespace {

constexpr DTypeSet half_floats = DType::float16 | DType::bfloat16;

/// Their results depend on the width of an operand.
constexpr std::string_view width_sensitive[] = {"Cast", "CastLike", "BitCast", "QuantizeLinear"};

bool is_half(const Variable* value) { return value && half_floats.contains(value->dtype()); }

bool can_widen(const Operator& op) {
  if (handles_containers(op) || std::ranges::count(width_sensitive, op.type()) > 0) return false;
  for (size_t index = 0; index < op.inputs().size(); ++index) {
    if (is_half(op.inputs()[index]) && !op.def().input_port(index).dtypes.contains(DType::float32))
      return false;
  }
  return true;
}

/// The driver visits producers first, so each operator finds its inputs widened already.
class Widener {
 public:
  Replacement replace(const Operator& op, Builder& b) {
    if (op.is("Cast") && op.output().dtype() == DType::float32) {
      Variable* wide = unrounded(op.input(0));
      return wide ? Replacement(*wide) : no_change;
    }
    if (!gains_by_widening(op) || !can_widen(op)) return no_change;
    std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
    for (Variable*& input : inputs) {
      if (!is_half(input)) continue;
      Variable* wide = unrounded(*input);
      input = wide ? wide : &b.cast(*input, DType::float32);
    }
    Replacement results = b.copy(op, std::move(inputs), op.attributes());
    for (size_t index = 0; index < results.outputs.size(); ++index) {
      Variable*& result = results.outputs[index];
      if (!result || result->dtype() == op.output(index).dtype()) continue;
      result = &b.cast(*result, op.output(index).dtype());
      is_rounded_here_.resize(b.graph().variable_ids());
      is_rounded_here_[result->id()] = true;
    }
    return results;
  }

 private:
  /// Null unless this pass made the value by rounding.
  Variable* unrounded(const Variable& value) const {
    const bool is_ours = value.id() < is_rounded_here_.size() && is_rounded_here_[value.id()];
    return is_ours ? &value.producer()->input(0) : nullptr;
  }

  /// An operator that takes even strings only moves or compares elements. It stays narrow until it meets a
  /// wide value, so that a table of embeddings is widened a row at a time.
  bool gains_by_widening(const Operator& op) const {
    for (size_t index = 0; index < op.inputs().size(); ++index) {
      if (!is_half(op.inputs()[index])) continue;
      if (unrounded(op.input(index)) || !op.def().input_port(index).dtypes.contains(DType::string))
        return true;
    }
    return false;
  }

  /// By variable id.
  std::vector<bool> is_rounded_here_;
};

}  // namespace

void widen_half_floats(Graph& graph, RewriteCount& count) {
  bool has_halves = false;
  for (size_t id = 0; id < graph.variable_ids() && !has_halves; ++id)
    has_halves = is_half(&graph.variable_with_id(id));
  if (!has_halves) return;
  Widener widener;
  const Rule rules[] = {
      {"widen_half_floats", [&](const Operator& op, Builder& b) { return widener.replace(op, b); }}};
  rewrite(graph, rules, count);
}

}  // namespace firecrest
