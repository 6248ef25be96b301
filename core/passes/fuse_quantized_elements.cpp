// Rules that keep elements in 8 bits between the products. None of them changes a result.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ops/resize.h"
#include "core/passes/dequantized.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

std::optional<Quantization> if_fixed(std::optional<Quantization> quantization) {
  return quantization && quantization->is_fixed() ? quantization : std::nullopt;
}

/// Whether each element of its only result is one of its first input's, or for Concat of any input's.
bool only_picks_elements(const Operator& op) {
  constexpr std::string_view types[] = {"Transpose", "Slice", "Gather", "Concat",
                                        "Expand",    "Tile",  "MaxPool"};
  if (op.outputs().size() != 1) return false;
  if (op.def().is_view) return op.input(0).dtype() == op.output().dtype();
  return op.is("Resize") ? resize_only_moves(op.attributes()) : std::ranges::count(types, op.type()) > 0;
}

/// Whether the value is dequantised, or picked from such in at most `depth` operators that nothing else
/// reads.
bool is_picked_from_bytes(const Variable& value, int depth) {
  if (if_fixed(Quantization::behind(value))) return true;
  const Operator* op = value.producer();
  if (depth == 0 || !op || !is_read_once(value) || !only_picks_elements(*op)) return false;
  // Only floats have a tuned pool for volumes.
  if (op->is("MaxPool") && !value.type().has_rank(3) && !value.type().has_rank(4)) return false;
  return std::ranges::all_of(op->inputs().first(op->is("Concat") ? op->inputs().size() : 1),
                             [&](const Variable* input) { return is_picked_from_bytes(*input, depth - 1); });
}

/// The only input of an elementwise operator that is more than a single constant, or null.
Variable* only_varying_input(const Operator& op) {
  Variable* varying = nullptr;
  for (Variable* input : op.inputs()) {
    if (!input || input == varying || (input->constant() && is_single(*input))) continue;
    if (varying) return nullptr;
    varying = input;
  }
  const bool keeps_shape = varying && std::ranges::all_of(op.inputs(), [&](const Variable* input) {
                             return !input || input == varying || broadcasts_into(*input, *varying);
                           });
  return keeps_shape ? varying : nullptr;
}

Variable& folded(Variable& value, Builder& b) { return *fold_constants(*value.producer(), b).outputs[0]; }

}  // namespace

// Quantize(f(Dequantize(x))) is a table, also without an f. The table may turn out to change nothing.
Replacement tabulate_bytes(const Operator& op, Builder& b) {
  const std::optional<Quantization> result = if_fixed(Quantization::of(&op, "QuantizeLinear"));
  if (!result) return no_change;
  const Operator* function = result->data->producer();
  if (function && (!function->def().emit || !is_read_once(*result->data))) function = nullptr;
  Variable* argument = function ? only_varying_input(*function) : result->data;
  const std::optional<Quantization> source =
      argument ? if_fixed(Quantization::behind(*argument)) : std::nullopt;
  if (!source) return no_change;

  const Tensor all_bytes(source->data->dtype(), {256});
  const std::span<uint8_t> bytes = all_bytes.elements<uint8_t>();
  std::iota(bytes.begin(), bytes.end(), 0);
  Variable* table = &folded(source->apply_to(b.constant(Constant(all_bytes)), b), b);
  if (function) {
    std::vector<Variable*> inputs(function->inputs().begin(), function->inputs().end());
    std::ranges::replace(inputs, argument, table);
    table = &folded(*b.copy(*function, inputs, function->attributes()).outputs[0], b);
  }
  table = &folded(b.reshape(folded(result->apply_to(*table, b), b), {256}), b);
  const Tensor entries = table->constant()->load();
  if (entries.dtype() == all_bytes.dtype() && std::ranges::equal(entries.elements<uint8_t>(), bytes))
    return *source->data;
  return b.add("Lookup", {source->data, &b.constant(Constant(entries))});
}

// Quantising goes before an operator that only picks elements, where it then meets the dequantising.
Replacement quantize_before_picking(const Operator& op, Builder& b) {
  const std::optional<Quantization> result = if_fixed(Quantization::of(&op, "QuantizeLinear"));
  if (!result || result->data->producer_if("DequantizeLinear") || !is_picked_from_bytes(*result->data, 3))
    return no_change;
  const Operator& picker = *result->data->producer();
  std::vector<Variable*> inputs(picker.inputs().begin(), picker.inputs().end());
  for (Variable*& input : std::span(inputs).first(picker.is("Concat") ? inputs.size() : 1))
    input = &result->apply_to(*input, b);
  return b.copy(picker, inputs, picker.attributes());
}

// Quantize(Dequantize(a) + Dequantize(b)), with or without a clamp.
Replacement fuse_quantized_add(const Operator& op, Builder& b) {
  const std::optional<Quantization> result = Quantization::of(&op, "QuantizeLinear");
  if (!result || !result->is_per_tensor() || !is_read_once(*result->data)) return no_change;
  const Clamped sum =
      match_clamp(result->data->producer()).value_or(Clamped{result->data, -INFINITY, INFINITY});
  const Operator* add = sum.value->producer_if("Add");
  if (!add || !is_read_once(*sum.value) || !add->input(0).shape() ||
      add->input(0).shape() != add->input(1).shape())
    return no_change;
  const std::optional<Quantization> left = Quantization::behind(add->input(0));
  const std::optional<Quantization> right = Quantization::behind(add->input(1));
  if (!left || !right || !left->is_per_tensor() || !right->is_per_tensor()) return no_change;
  return b.add("QuantizedAdd",
               {left->data, right->data, left->scale, left->zero_point, right->scale, right->zero_point,
                result->scale, &result->zero_point_or_zero(b)},
               {{"min", sum.low}, {"max", sum.high}});
}

// Gather(Dequantize(table)) widens only the rows that it takes.
Replacement gather_before_dequantizing(const Operator& op, Builder& b) {
  const std::optional<Quantization> table =
      op.is("Gather") ? Quantization::behind(op.input(0)) : std::nullopt;
  if (!table || !table->data->constant()) return no_change;
  Variable& indices = op.input(1);
  Variable& rows = b.add("Gather", {table->data, &indices}, op.attributes());
  if (table->is_per_tensor()) return table->apply_to(rows, b);
  if (!table->scale->constant() || !table->op->output().shape()) return no_change;
  const size_t rank = table->data->shape()->size();
  const size_t scale_axis = resolve_axis(table->op->attributes().integer("axis"), rank);
  const size_t gathered_axis = resolve_axis(op.attributes().integer("axis"), rank);
  if (scale_axis != gathered_axis) {
    const int64_t axis =
        static_cast<int64_t>(scale_axis) - (scale_axis < gathered_axis ? 0 : int64_t{1} * rank);
    return b.add("DequantizeLinear", {&rows, table->scale, table->zero_point}, {{"axis", axis}});
  }
  Ints column(rank - scale_axis, 1);
  column[0] = -1;
  const auto for_rows = [&](Variable& list) {
    return &b.cast(b.add("Gather", {&b.reshape(list, column), &indices}), DType::float32);
  };
  Variable* centred = &b.cast(rows, DType::float32);
  if (table->zero_point) centred = &b.add("Sub", {centred, for_rows(*table->zero_point)});
  return b.add("Mul", {centred, for_rows(*table->scale)});
}

}  // namespace firecrest::rules
