#include "core/gpu/geometry.h"

#include <algorithm>

#include "core/ops/attention_core.h"
#include "core/ops/padding.h"
#include "core/ops/reductions.h"
#include "core/ops/regions.h"
#include "core/ops/resize.h"
#include "core/ops/window.h"

namespace firecrest {
namespace {

template <typename Item>
using Columns = std::initializer_list<std::pair<const char*, int64_t Item::*>>;

/// A list for each of these fields.
template <typename Item>
Attributes tabulate(const std::vector<Item>& items, Columns<Item> columns) {
  Attributes table;
  for (const auto& [name, field] : columns) {
    Ints values;
    for (const Item& item : items) values.push_back(item.*field);
    table.set(name, std::move(values));
  }
  return table;
}

Attributes region_geometry(const Region& region) {
  return tabulate<CopyAxis>(region.axes, {{"sizes", &CopyAxis::size},
                                          {"fromStrides", &CopyAxis::from_stride},
                                          {"toStrides", &CopyAxis::to_stride}})
      .set("offset", region.from_offset);
}

Attributes padding_geometry(const KernelCall& call) {
  return tabulate<PaddedAxis>(
      padded_axes(call),
      {{"first", &PaddedAxis::first}, {"before", &PaddedAxis::before}, {"kept", &PaddedAxis::kept}});
}

Attributes window_geometry(const KernelCall& call) {
  const std::string_view type = call.def.type;
  const IntSpan shape = call.inputs[0].shape;
  const IntSpan image = shape.subspan(type.ends_with("Nhwc") ? 1 : 2, shape.size() - 2);
  const IntSpan kernel =
      call.attributes.has("group") ? call.inputs[1].shape.subspan(2) : call.attributes.ints("kernel_shape");
  const bool is_transposed = type.find("Transpose") != std::string_view::npos;
  return tabulate<WindowAxis>(
      (is_transposed ? resolve_transposed_window : resolve_window)(call.attributes, image, kernel),
      {{"kernel", &WindowAxis::kernel},
       {"stride", &WindowAxis::stride},
       {"dilation", &WindowAxis::dilation},
       {"padBefore", &WindowAxis::pad_before},
       {"padAfter", &WindowAxis::pad_after}});
}

Attributes resize_geometry(const KernelCall& call) {
  Ints axes;
  Ints bounds = {0};
  Ints sources;
  Floats weights;
  for (const AxisFilter& filter : resize_filters(call)) {
    axes.push_back(static_cast<int64_t>(filter.axis()));
    for (size_t position = 0; position < filter.size(); ++position) {
      for (const auto [source, weight] : filter.taps(position)) {
        sources.push_back(source);
        weights.push_back(static_cast<float>(weight));
      }
      bounds.push_back(std::ssize(sources));
    }
  }
  return Attributes()
      .set("axes", std::move(axes))
      .set("bounds", std::move(bounds))
      .set("sources", std::move(sources))
      .set("weights", std::move(weights));
}

Ints ints_of(std::initializer_list<size_t> values) { return {values.begin(), values.end()}; }

/// For tensors at address 0, a pointer tells an offset.
size_t offset_of(const float* element) { return reinterpret_cast<uintptr_t>(element) / sizeof(float); }

void append_layout(Ints& numbers, const HeadRows& rows) {
  for (const size_t number : {rows.batch_stride, rows.head_stride, rows.row_stride, offset_of(rows.data)})
    numbers.push_back(static_cast<int64_t>(number));
}

Attributes attention_geometry(const KernelCall& call, DescribeAttention describe) {
  std::vector<TensorView> operands(call.inputs.begin(), call.inputs.end());
  operands.insert(operands.end(), call.outputs.begin(), call.outputs.end());
  for (size_t index = 0; index < operands.size(); ++index) {
    if (index >= call.inputs.size() || call.def.input_port(index).need != Need::data_for_shape)
      operands[index].data = nullptr;
  }
  const Attention a = describe({call.def, call.attributes, std::span(operands).first(call.inputs.size()),
                                std::span(operands).subspan(call.inputs.size()), call.strings});
  Ints sizes;
  Ints layouts;
  for (const AttentionOperand* operand : {&a.queries, &a.keys, &a.values}) {
    for (const size_t size : {operand->heads, operand->size, operand->rows, operand->capacity,
                              size_t{operand->is_copied}, size_t{operand->is_rotated}})
      sizes.push_back(static_cast<int64_t>(size));
    for (const HeadRows* rows : {&operand->given, &operand->past, &operand->ready})
      append_layout(layouts, *rows);
  }
  append_layout(layouts, a.result);
  Ints masks;
  for (const ScoreMask& mask : a.masks) {
    masks.push_back(static_cast<int64_t>(mask.kind));
    masks.insert(masks.end(), std::begin(mask.strides), std::end(mask.strides));
  }
  return Attributes()
      .set("operands", std::move(sizes))
      .set("layouts", std::move(layouts))
      .set("masks", std::move(masks))
      .set("counts", ints_of({a.batch, a.past_rows, std::min(a.key_limit, a.keys.capacity)}))
      .set("flags", ints_of({a.is_prompt, a.zeroes_blind_queries, a.zeroes_nan_weights, a.has_sink}))
      .set("window", a.window)
      .set("lookahead", a.keys_ahead())
      .set("reals", Floats{a.scale, a.softcap, a.masks[0].penalty, a.masks[1].penalty});
}

}  // namespace

Attributes geometry_of(const KernelCall& call) {
  const std::string_view type = call.def.type;
  if (type == "Pad") return padding_geometry(call);
  if (type == "Resize") return resize_geometry(call);
  if (type == "Concat" || type == "Split") return {};
  if (const FindRegions find_regions = region_finder(type))
    return region_geometry(find_regions(call).front());
  if (const DescribeAttention describe = attention_describer(type)) return attention_geometry(call, describe);
  if (call.attributes.has("auto_pad")) return window_geometry(call);
  if (!reduction_named(type)) return {};
  const std::vector<bool> reduced = reduced_axes(call);
  return Attributes().set("reduced", Ints(reduced.begin(), reduced.end()));
}

}  // namespace firecrest
