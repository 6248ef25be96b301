// Each convolution and pool is wrapped in Transposes to channels-last and back. The Transpose back then
// sinks toward the outputs, until it meets the next wrapper and cancels it.

#include <algorithm>

#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

/// The input of the Transpose to channels-first that gives `value`, if one does.
Variable* channels_last_source(const Variable& value) {
  const Operator* transpose = value.producer_if("Transpose");
  if (!transpose || !transpose->input(0).shape()) return nullptr;
  const Ints permutation = permutation_of(*transpose);
  return permutation.size() > 2 && permutation == to_channels_first(permutation.size()) ? &transpose->input(0)
                                                                                        : nullptr;
}

Variable& back_to_channels_first(Variable& value, size_t rank, Builder& b) {
  return b.transpose(value, to_channels_first(rank));
}

/// An operand of a sinking operator, where its channels-last form costs no Transpose at run time.
Variable* free_channels_last(Variable& operand, size_t rank, Builder& b) {
  if (!operand.shape()) return nullptr;
  const Dims& shape = *operand.shape();
  if (shape.size() == rank && channels_last_source(operand)) return channels_last_source(operand);
  // A single element suits any layout, unless it would hand its own axis order on to the result.
  const bool has_order = shape.size() == rank && operand.type().order != AxisOrder::unspecified;
  if (!has_order && std::ranges::all_of(shape, [](Dim size) { return size == 1; })) return &operand;
  if (!operand.constant() || operand.constant()->count() == 0) return nullptr;
  Ints padded = operand.constant()->shape();
  padded.insert(padded.begin(), rank - padded.size(), 1);
  return &b.transpose(b.reshape(operand, padded), to_channels_last(rank));
}

/// All inputs in channels-last form, where one comes from there and the others can follow for free.
std::optional<std::vector<Variable*>> channels_last_inputs(const Operator& op, Builder& b) {
  if (!op.output().shape()) return std::nullopt;
  const size_t rank = op.output().shape()->size();
  const auto is_transposed = [&](const Variable* input) {
    return input && input->type().has_rank(rank) && channels_last_source(*input);
  };
  if (!std::ranges::any_of(op.inputs(), is_transposed)) return std::nullopt;
  std::vector<Variable*> inputs;
  for (Variable* input : op.inputs()) {
    inputs.push_back(input ? free_channels_last(*input, rank, b) : nullptr);
    if (input && !inputs.back()) return std::nullopt;
  }
  return inputs;
}

/// The attributes of a 1-D window, for the same window on an image of one row.
Attributes with_unit_height(Attributes attributes) {
  for (const std::string_view name : {"kernel_shape", "strides", "dilations"}) {
    if (attributes.has(name) && attributes.ints(name).size() == 1)
      attributes.set(name, Ints{1, attributes.ints(name)[0]});
  }
  if (attributes.has("pads") && attributes.ints("pads").size() == 2) {
    attributes.set("pads", Ints{0, attributes.ints("pads")[0], 0, attributes.ints("pads")[1]});
  }
  return attributes;
}

}  // namespace

Replacement window_to_channels_last(const Operator& op, Builder& b) {
  const bool is_convolution = op.is("Conv") || op.is("FusedConv");
  if (!is_convolution && !op.is("MaxPool") && !op.is("AveragePool")) return no_change;
  const ValueType& result = op.output().type();
  if (result.dtype != DType::float32 || op.outputs().size() != 1 ||
      !(result.has_rank(3) || result.has_rank(4))) {
    return no_change;
  }
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
  inputs.resize(4);
  // Weights are packed ahead of time, so without them there is no tuned convolution to gain.
  if (is_convolution && (!inputs[1]->constant() || (inputs[2] && !inputs[2]->constant()))) return no_change;

  const size_t rank = result.shape->size();
  const bool is_row = rank == 3;
  // The image and the residual.
  for (Variable** image : {&inputs[0], &inputs[3]}) {
    if (!*image) continue;
    *image = &b.transpose(**image, to_channels_last(rank));
    if (is_row) *image = &b.add("Unsqueeze", {*image, &b.ints({1})});
  }
  if (is_row && is_convolution) inputs[1] = &b.add("Unsqueeze", {inputs[1], &b.ints({2})});
  Variable* output = &b.add(concat({is_convolution ? "Conv" : op.type(), "Nhwc"}), inputs,
                            is_row ? with_unit_height(op.attributes()) : op.attributes());
  if (is_row) output = &b.add("Squeeze", {output, &b.ints({1})});
  return back_to_channels_first(*output, rank, b);
}

Replacement sink_through_elementwise(const Operator& op, Builder& b) {
  const auto inputs = op.def().emit ? channels_last_inputs(op, b) : std::nullopt;
  if (!inputs) return no_change;
  return back_to_channels_first(b.add(op.type(), *inputs, op.attributes()), op.output().shape()->size(), b);
}

Replacement sink_through_concat(const Operator& op, Builder& b) {
  const auto inputs = op.is("Concat") ? channels_last_inputs(op, b) : std::nullopt;
  if (!inputs) return no_change;
  const size_t rank = op.output().shape()->size();
  const int64_t axis = to_channels_first(rank)[resolve_axis(op.attributes().integer("axis"), rank)];
  return back_to_channels_first(b.add("Concat", *inputs, {{"axis", axis}}), rank, b);
}

Replacement sink_through_reduction(const Operator& op, Builder& b) {
  Variable* source = op.type().starts_with("Reduce") ? channels_last_source(op.input("data")) : nullptr;
  const std::optional<std::vector<bool>> reduced = source ? reduced_axes(op) : std::nullopt;
  if (!reduced) return no_change;
  const Ints moved_to = to_channels_first(reduced->size());
  Ints axes, kept;
  for (size_t axis = 0; axis < moved_to.size(); ++axis) {
    if ((*reduced)[axis]) axes.push_back(moved_to[axis]);
    if (!(*reduced)[axis] || op.attributes().flag("keepdims")) kept.push_back(moved_to[axis]);
  }
  if (axes.empty()) return no_change;
  // Where each kept axis stands once the reduced ones are gone.
  Ints permutation;
  for (const int64_t axis : kept) {
    permutation.push_back(std::ranges::count_if(kept, [&](int64_t other) { return other < axis; }));
  }
  Variable& result = b.add(op.type(), {source, &b.ints(axes)}, op.attributes());
  return std::ranges::is_sorted(permutation) ? result : b.transpose(result, permutation);
}

}  // namespace firecrest::rules
