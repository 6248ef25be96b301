#include "core/passes/layout.h"

#include <algorithm>

#include "core/ops/integer_products.h"
#include "core/ops/reductions.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// Where an operator names axes, which is all that depends on the layout.
enum class Axes : uint8_t { nowhere, axis_attribute, axes_attribute, axes_input };

struct Kind {
  std::string_view type;
  Axes axes;
  bool all_inputs_are_images = false;
  /// Otherwise only the first so many are.
  size_t image_inputs = 1;
};

constexpr Kind kinds[] = {
    {"Cast", Axes::nowhere},
    {"Concat", Axes::axis_attribute, true},
    {"Split", Axes::axis_attribute},
    {"Softmax", Axes::axis_attribute},
    {"LogSoftmax", Axes::axis_attribute},
    {"ArgMax", Axes::axis_attribute},
    {"ArgMin", Axes::axis_attribute},
    {"QuantizeLinear", Axes::axis_attribute},
    {"DequantizeLinear", Axes::axis_attribute},
    {"DynamicQuantizeLinear", Axes::nowhere},
    {"Lookup", Axes::nowhere},
    {"QuantizedAdd", Axes::nowhere, false, 2},
    // Their other operands follow the list of axes, so they stay as they are, known or not.
    {"Resize", Axes::axes_attribute},
    {"Slice", Axes::axes_input},
    {"Pad", Axes::axes_input},
};

std::optional<Kind> kind_of(const Operator& op) {
  if (op.def().emit) return Kind{op.type(), Axes::nowhere, true};
  if (reduction_named(op.type())) return Kind{op.type(), Axes::axes_input};
  const Kind* listed = std::ranges::find(kinds, op.type(), &Kind::type);
  // Scales for blocks have the image's axes.
  const bool is_blocked = op.attributes().has("block_size") && op.attributes().flag("block_size");
  return listed != std::end(kinds) && !is_blocked ? std::optional(*listed) : std::nullopt;
}

/// The axes that the operator names, or takes by default, where they are known.
std::optional<Ints> named_axes(const Operator& op, Axes where, size_t rank) {
  if (where == Axes::nowhere) return Ints();
  if (where == Axes::axis_attribute) {
    // Quantising with a single scale ignores its axis, which may then be anything.
    const int64_t axis = op.attributes().integer("axis");
    const auto count = static_cast<int64_t>(rank);
    return Ints{axis >= -count && axis < count ? axis : 0};
  }
  if (where == Axes::axes_attribute) {
    const bool lists = op.attributes().has("axes") && !op.attributes().ints("axes").empty();
    return lists ? op.attributes().ints("axes") : leading_axes(rank);
  }
  if (op.is("Pad")) return known_ints(op.optional_input("axes"), leading_axes(rank));
  if (op.is("Slice")) {
    const Dim count = (*op.input("starts").shape())[0];
    if (!count.is_static()) return std::nullopt;
    return known_ints(op.optional_input("axes"), leading_axes(count.value()));
  }
  const std::optional<std::vector<bool>> reduced = reduced_axes(op);
  if (!reduced) return std::nullopt;
  Ints axes = leading_axes(rank);
  std::erase_if(axes, [&](int64_t axis) { return !(*reduced)[axis]; });
  return axes;
}

/// Where each of these axes stands in the channels-last form.
Ints moved_axes(Ints axes, size_t rank) {
  const Ints moved_to = to_channels_first(rank);
  for (int64_t& axis : axes) axis = moved_to[resolve_axis(axis, rank)];
  return axes;
}

/// The permutation that is left once these axes of its input are gone.
Ints without_axes(Ints permutation, const Ints& gone) {
  std::erase_if(permutation, [&](int64_t axis) { return std::ranges::count(gone, axis) > 0; });
  for (int64_t& axis : permutation)
    axis -= std::ranges::count_if(gone, [&](int64_t other) { return other < axis; });
  return permutation;
}

Variable& channels_last(Variable& image, size_t rank, Builder& b) {
  const Dims& shape = *image.shape();
  // A single element suits any layout, unless it would hand its own axis order on to the result.
  const bool has_order = shape.size() == rank && image.type().order != AxisOrder::unspecified;
  if (!has_order && shape == Dims(shape.size(), 1)) return image;
  Variable& full = shape.size() == rank ? image : b.unsqueeze(image, leading_axes(rank - shape.size()));
  return b.transpose(full, to_channels_last(rank));
}

/// The attributes of a 1-D window, for the same window on an image of one row.
Attributes with_unit_height(Attributes attributes) {
  for (const std::string_view name : {"kernel_shape", "strides", "dilations"}) {
    if (attributes.has(name) && attributes.ints(name).size() == 1)
      attributes.set(name, Ints{1, attributes.ints(name)[0]});
  }
  if (attributes.has("output_padding") && attributes.ints("output_padding").size() == 1)
    attributes.set("output_padding", Ints{0, attributes.ints("output_padding")[0]});
  if (attributes.has("output_shape") && !attributes.ints("output_shape").empty())
    attributes.set("output_shape", Ints{1, attributes.ints("output_shape").back()});
  if (attributes.has("pads") && attributes.ints("pads").size() == 2) {
    attributes.set("pads", Ints{0, attributes.ints("pads")[0], 0, attributes.ints("pads")[1]});
  }
  return attributes;
}

constexpr std::pair<std::string_view, std::string_view> channels_last_windows[] = {
    {"Conv", "ConvNhwc"},
    {"FusedConv", "ConvNhwc"},
    {"ConvTranspose", "ConvTransposeNhwc"},
    {"FusedConvTranspose", "ConvTransposeNhwc"},
    {"ConvInteger", "QuantizedConvNhwc"},
    {"QuantizedConv", "QuantizedConvNhwc"},
    {"MaxPool", "MaxPoolNhwc"},
    {"AveragePool", "AveragePoolNhwc"},
};

}  // namespace

Dims with_rank(Dims shape, size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

std::span<Variable* const> images_made_by(const Operator& op) {
  return op.is("DynamicQuantizeLinear") ? op.outputs().first(1) : op.outputs();
}

std::optional<Mobility> Mobility::of(const Operator& op) {
  const std::optional<Kind> kind = kind_of(op);
  const auto has_rank = [](const Variable* value) { return !value || value->shape(); };
  if (!kind || !std::ranges::all_of(op.inputs(), has_rank)) return std::nullopt;
  if (!std::ranges::all_of(op.outputs(), [](const Variable* output) { return output && output->shape(); }))
    return std::nullopt;
  const size_t rank = (kind->all_inputs_are_images ? op.output() : op.input(0)).shape()->size();
  const std::optional<Ints> axes = rank > 2 ? named_axes(op, kind->axes, rank) : std::nullopt;
  if (!axes) return std::nullopt;
  const Ints gone = op.output().type().has_rank(rank) ? Ints() : moved_axes(*axes, rank);
  return Mobility{rank, kind->all_inputs_are_images ? op.inputs().size() : kind->image_inputs,
                  without_axes(to_channels_first(rank), gone)};
}

Replacement run_channels_last(const Operator& op, Builder& b) {
  const std::optional<Mobility> mobility = Mobility::of(op);
  if (!mobility) return no_change;
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
  for (Variable*& image : std::span(inputs).first(mobility->image_inputs)) {
    if (image) image = &channels_last(*image, mobility->rank, b);
  }
  Attributes attributes = op.attributes();
  const Axes where = kind_of(op)->axes;
  const Ints axes = moved_axes(*named_axes(op, where, mobility->rank), mobility->rank);
  if (where == Axes::axis_attribute) attributes.set("axis", axes[0]);
  if (where == Axes::axes_attribute) attributes.set("axes", axes);
  if (where == Axes::axes_input) {
    inputs.resize(op.def().inputs.size());
    inputs[op.def().input_index("axes")] = &b.ints(axes);
  }
  Replacement moved = b.copy(op, inputs, attributes);
  for (Variable*& output : std::span(moved.outputs).first(images_made_by(op).size())) {
    if (!std::ranges::is_sorted(mobility->way_back)) output = &b.transpose(*output, mobility->way_back);
  }
  return moved;
}

namespace rules {

Replacement window_to_channels_last(const Operator& op, Builder& b) {
  // It is still here where the other passes have not run.
  if (op.def().name == "QLinearConv") return expand_composite(op, b);
  const auto* window =
      std::ranges::find_if(channels_last_windows, [&](const auto& names) { return op.is(names.first); });
  if (window == std::end(channels_last_windows)) return no_change;
  const ValueType& result = op.output().type();
  const bool has_bytes = byte_dtypes.contains(op.input(0).dtype());
  if ((result.dtype != DType::float32 && !has_bytes) || op.outputs().size() != 1 ||
      !(result.has_rank(3) || result.has_rank(4))) {
    return no_change;
  }
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
  inputs.resize(std::max<size_t>(inputs.size(), 4));
  // Float weights are packed ahead of time, so without them there is no tuned convolution to gain.
  for (const Variable* parameter : {inputs[1], inputs[2]}) {
    if (parameter && !parameter->constant() && !has_bytes) return no_change;
  }

  const size_t rank = result.shape->size();
  const bool is_row = rank == 3;
  // The image and the residual.
  for (Variable** image : {&inputs[0], has_bytes ? nullptr : &inputs[3]}) {
    if (!image || !*image) continue;
    *image = &b.transpose(**image, to_channels_last(rank));
    if (is_row) *image = &b.unsqueeze(**image, {1});
  }
  if (is_row && inputs[1]) inputs[1] = &b.unsqueeze(*inputs[1], {2});
  Variable* output =
      &b.add(window->second, inputs, is_row ? with_unit_height(op.attributes()) : op.attributes());
  if (is_row) output = &b.squeeze(*output, {1});
  return b.transpose(*output, to_channels_first(rank));
}

// A global pool is a reduction, which runs in any layout.
Replacement global_pool_as_reduction(const Operator& op, Builder& b) {
  return op.is("GlobalAveragePool") || op.is("GlobalMaxPool") ? expand_composite(op, b) : no_change;
}

// Shape and Size need no elements moved.
Replacement measure_before_transpose(const Operator& op, Builder& b) {
  const Operator* transpose =
      op.is("Shape") || op.is("Size") ? op.input(0).producer_if("Transpose") : nullptr;
  if (!transpose || !transpose->input(0).shape()) return no_change;
  Variable& measured = b.add(op.type(), {&transpose->input(0)});
  if (op.is("Size")) return measured;
  Variable& sizes = b.add("Gather", {&measured, &b.ints(permutation_of(*transpose))});
  const int64_t start = op.attributes().integer("start");
  if (start == 0 && !op.attributes().has("end")) return sizes;
  const int64_t end = op.attributes().has("end") ? op.attributes().integer("end") : INT64_MAX;
  return b.add("Slice", {&sizes, &b.ints({start}), &b.ints({end})});
}

}  // namespace rules
}  // namespace firecrest
