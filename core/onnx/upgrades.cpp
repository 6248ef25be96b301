#include "core/onnx/upgrades.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>

#include "core/base/convert.h"
#include "core/onnx/old_forms.h"
#include "core/shape/shape.h"

namespace firecrest::onnx {
namespace {

/// Moves a list of integers to an input, and tells whether there was one.
bool move_to_input(Draft& draft, std::string_view attribute, size_t input) {
  const std::optional<Ints> values = draft.take_ints(attribute);
  if (values) draft.add_input(input, draft.builder().ints(*values));
  return values.has_value();
}

Variable& cast(const Draft& draft, Variable& value, DType dtype) {
  return draft.builder().add("Cast", {&value}, {{"to", static_cast<int64_t>(dtype)}});
}

/// Gives the second input trailing axes of size 1, so that NumPy's rule puts its first axis at `axis`.
void align_second_input(Draft& draft, int64_t axis) {
  const int64_t first_rank = std::ssize(draft.input_shape(0));
  const int64_t second_rank = std::ssize(draft.input_shape(1));
  const int64_t start = axis < 0 ? axis + first_rank : axis;
  if (start < 0 || start > first_rank - second_rank) {
    draft.reject(
        {"An input of rank ", second_rank, " does not fit one of rank ", first_rank, " at axis ", axis, "."});
  }
  Ints new_axes;
  for (int64_t next = second_rank; next < first_rank - start; ++next) new_axes.push_back(next);
  if (new_axes.empty()) return;
  draft.inputs[1] = &draft.builder().unsqueeze(draft.input(1), new_axes);
}

bool has_one_element(const Variable& value) { return value.shape() && product(*value.shape()) == Dim(1); }

void drop_consumed_inputs(Draft& draft) { draft.attributes.erase("consumed_inputs"); }

// ONNX Runtime reads an empty one as NOTSET, at every opset.
void drop_empty_auto_pad(Draft& draft) {
  const auto* mode = std::get_if<std::string>(draft.attributes.find("auto_pad"));
  if (mode && mode->empty()) draft.attributes.erase("auto_pad");
}

void broadcast_from_axis(Draft& draft) {
  const bool broadcasts = draft.take_integer("broadcast").value_or(0) != 0;
  const std::optional<int64_t> axis = draft.take_integer("axis");
  if (broadcasts && axis && !has_one_element(draft.input(1))) align_second_input(draft, *axis);
}

// C was always aligned with the last axes.
void drop_broadcast(Draft& draft) { draft.attributes.erase("broadcast"); }

// A list of slopes had one for each channel; it now broadcasts along the last axis.
void slope_per_channel(Draft& draft) {
  if (has_one_element(draft.input(1)) || draft.input_shape(1).size() != 1) return;
  if (draft.input_shape(0).size() > 2) align_second_input(draft, 1);
}

void axes_to_input(Draft& draft) {
  // An empty list meant the same as none.
  const Ints axes = draft.take_ints("axes").value_or(Ints{});
  if (!axes.empty()) draft.add_input(1, draft.builder().ints(axes));
}

void required_axes_to_input(Draft& draft) { move_to_input(draft, "axes", 1); }

void shape_to_input(Draft& draft) { move_to_input(draft, "shape", 1); }

void slice_bounds_to_inputs(Draft& draft) {
  move_to_input(draft, "starts", 1);
  move_to_input(draft, "ends", 2);
  move_to_input(draft, "axes", 3);
}

void clip_bounds_to_inputs(Draft& draft) {
  // Opset 6 gave both bounds a default, whatever the dtype.
  constexpr float largest = std::numeric_limits<float>::max();
  const bool has_defaults = draft.opset >= 6;
  const std::optional<float> low = draft.take_real("min");
  const std::optional<float> high = draft.take_real("max");
  if (low || has_defaults) draft.add_input(1, scalar_like_data(draft, low.value_or(-largest)));
  if (high || has_defaults) draft.add_input(2, scalar_like_data(draft, high.value_or(largest)));
}

void pads_to_inputs(Draft& draft) {
  move_to_input(draft, draft.opset < 2 ? "paddings" : "pads", 1);
  const float value = draft.take_real("value").value_or(0);
  if (value != 0 || std::signbit(value)) draft.add_input(2, scalar_like_data(draft, value));
}

void default_concat_axis(Draft& draft) {
  if (!draft.attributes.has("axis")) draft.attributes.set("axis", int64_t{1});
}

void cast_target_by_name(Draft& draft) {
  // In the order of their numbers, from 1.
  static constexpr std::string_view names[] = {"FLOAT",  "UINT8",  "INT8",   "UINT16", "INT16",
                                               "INT32",  "INT64",  "STRING", "BOOL",   "FLOAT16",
                                               "DOUBLE", "UINT32", "UINT64"};
  const auto* name = std::get_if<std::string>(draft.attributes.find("to"));
  if (!name) return;
  const auto* found = std::ranges::find(names, *name);
  if (found == std::end(names)) draft.reject({"There is no element type named \"", *name, "\"."});
  draft.attributes.set("to", int64_t{found - names + 1});
}

// The sizes had the dtype of the data.
void cast_split_sizes(Draft& draft) {
  if (draft.inputs.size() > 1 && draft.inputs[1])
    draft.inputs[1] = &cast(draft, draft.input(1), DType::int64);
}

void split_sizes_to_input(Draft& draft) {
  const Ints sizes = draft.take_ints("split").value_or(Ints{});
  if (!sizes.empty()) draft.add_input(1, draft.builder().ints(sizes));
}

void count_equal_parts(Draft& draft) {
  if (draft.inputs.size() > 1 && draft.inputs[1]) return;
  const int64_t parts = std::ssize(draft.wanted_outputs);
  const int64_t axis = draft.take_integer("axis").value_or(0);
  draft.attributes.set("axis", axis).set("num_outputs", parts);
  draft.add_to_graph();
  // The new form would make the last part smaller, where the old one is an error.
  const std::optional<Dims>& shape = draft.input(0).shape();
  if (!shape) return;
  const Dim size = (*shape)[resolve_axis(axis, shape->size())];
  if (size.is_static() && size.value() % parts != 0) {
    draft.reject({"An axis of size ", size.value(), " cannot be split into ", parts, " equal parts."});
  }
}

int64_t constant_integer(const Draft& draft, size_t input) {
  const Constant* constant = draft.input(input).constant();
  if (!constant || constant->count() != 1 || !dtypes::numbers.contains(constant->dtype())) {
    draft.refuse("a count or axis that is not one constant number");
  }
  return read_as<int64_t>(constant->load().view())[0];
}

// The inputs were a number of copies and one axis.
void tile_along_axis(Draft& draft) {
  Ints repeats(draft.input_shape(0).size(), 1);
  const int64_t axis = constant_integer(draft, 2);
  const int64_t rank = std::ssize(repeats);
  if (axis < -rank || axis >= rank) draft.reject({"An input of rank ", rank, " has no axis ", axis, "."});
  repeats[resolve_axis(axis, repeats.size())] = constant_integer(draft, 1);
  draft.inputs = {&draft.input(0), &draft.builder().ints(repeats)};
}

void dropout_attributes_to_inputs(Draft& draft) {
  const float ratio = draft.take_real("ratio").value_or(0.5F);
  // From opset 7 to 11 the runtime chose the mode, and this one runs inference.
  const bool is_training = draft.opset < 7 && draft.take_integer("is_test").value_or(0) == 0;
  if (is_training) {
    draft.add_input(1, draft.builder().scalar(ratio, DType::float32));
    draft.add_input(2, draft.builder().scalar(1, DType::boolean));
  }
}

void mask_in_dtype_of_data(Draft& draft) {
  if (!draft.wants(1)) return;
  draft.add_to_graph();
  Variable*& mask = (*draft.results)[1];
  mask = &cast(draft, *mask, draft.input(0).dtype());
}

void round_selu_defaults(Draft& draft) {
  draft.attributes.set("alpha", draft.take_real("alpha").value_or(1.6732F));
  draft.attributes.set("gamma", draft.take_real("gamma").value_or(1.0507F));
}

// They were out of range, where they now count from the end.
void ignore_negative_indices(Draft& draft) {
  Builder b = draft.builder();
  Variable& indices = b.cast(draft.input(0), DType::int64);
  Variable& is_negative = b.add("Less", {&indices, &b.scalar(0, DType::int64)});
  draft.inputs[0] = &b.add("Where", {&is_negative, &b.scalar(INT32_MAX, DType::int64), &indices});
}

// At every opset, since formulas do not read 8-bit floats.
void widen_small_floats(Draft& draft) {
  if (dtypes::float8s.contains(draft.input(0).dtype()))
    draft.inputs[0] = &cast(draft, draft.input(0), DType::float32);
}

// output_sequence only said whether Y might be left out.
void drop_output_sequence(Draft& draft) { draft.attributes.erase("output_sequence"); }

void top_k_count_to_input(Draft& draft) {
  if (const std::optional<int64_t> count = draft.take_integer("k"))
    draft.add_input(1, draft.builder().ints({*count}));
}

void roi_align_without_half_pixel(Draft& draft) {
  if (!draft.attributes.has("coordinate_transformation_mode"))
    draft.attributes.set("coordinate_transformation_mode", "output_half_pixel");
}

// The modes were bilinear and bicubic.
void grid_sample_modes_of_any_rank(Draft& draft) {
  const auto* mode = std::get_if<std::string>(draft.attributes.find("mode"));
  if (mode && mode->starts_with("bi")) draft.attributes.set("mode", mode->substr(2));
}

void dft_axis_to_input(Draft& draft) {
  const int64_t axis = draft.take_integer("axis").value_or(1);
  draft.add_input(2, draft.builder().scalar(static_cast<double>(axis), DType::int64));
}

struct Upgrade {
  /// Empty for every operator of the default domain.
  std::string_view op_type;
  /// The first opset with the new form.
  int since;
  void (*apply)(Draft&);
};

/// A node takes each of its rows whose opset is later than its own, from top to bottom. Versions that only
/// add dtypes, or attributes whose default is the old behaviour, need no row.
constexpr Upgrade upgrades[] = {
    {"", 6, drop_consumed_inputs},
    {"", INT_MAX, drop_empty_auto_pad},
    {"Add", 7, broadcast_from_axis},
    {"Sub", 7, broadcast_from_axis},
    {"Mul", 7, broadcast_from_axis},
    {"Div", 7, broadcast_from_axis},
    {"Pow", 7, broadcast_from_axis},
    {"Equal", 7, broadcast_from_axis},
    {"Less", 7, broadcast_from_axis},
    {"Greater", 7, broadcast_from_axis},
    {"And", 7, broadcast_from_axis},
    {"Or", 7, broadcast_from_axis},
    {"Xor", 7, broadcast_from_axis},
    {"Gemm", 7, drop_broadcast},
    {"PRelu", 7, slope_per_channel},
    {"Cast", 6, cast_target_by_name},
    {"Clip", 11, clip_bounds_to_inputs},
    {"Concat", 4, default_concat_axis},
    {"Pad", 11, pads_to_inputs},
    {"Reshape", 5, shape_to_input},
    {"Slice", 10, slice_bounds_to_inputs},
    {"Split", 2, cast_split_sizes},
    {"Split", 13, split_sizes_to_input},
    {"Split", 18, count_equal_parts},
    {"Squeeze", 13, axes_to_input},
    {"Unsqueeze", 13, required_axes_to_input},
    {"RNN", 7, drop_output_sequence},
    {"GRU", 7, drop_output_sequence},
    {"LSTM", 7, drop_output_sequence},
    {"TopK", 10, top_k_count_to_input},
    {"RoiAlign", 16, roi_align_without_half_pixel},
    {"GridSample", 20, grid_sample_modes_of_any_rank},
    {"DFT", 20, dft_axis_to_input},
    {"Tile", 6, tile_along_axis},
    {"Dropout", 12, dropout_attributes_to_inputs},
    {"Dropout", 10, mask_in_dtype_of_data},
    {"BatchNormalization", 14, choose_training_mode},
    {"BatchNormalization", 9, normalize_per_activation},
    {"Softmax", 13, softmax_over_trailing_axes},
    {"LogSoftmax", 13, softmax_over_trailing_axes},
    {"Hardmax", 13, softmax_over_trailing_axes},
    {"MeanVarianceNormalization", 9, standardize_by_flags},
    {"LpPool", 2, whole_norm_order},
    {"GlobalLpPool", 2, whole_norm_order},
    {"GroupNormalization", 21, repeat_group_parameters},
    {"Selu", 6, round_selu_defaults},
    {"OneHot", 11, ignore_negative_indices},
    {"IsInf", INT_MAX, widen_small_floats},
    {"IsNaN", INT_MAX, widen_small_floats},
    {"Resize", 7, upsample_scales_as_list},
    {"Resize", 9, upsample_scales_to_input},
    {"Resize", 11, resize_from_corner},
    {"ReduceSum", 13, axes_to_input},
    {"ReduceMean", 18, axes_to_input},
    {"ReduceMax", 18, axes_to_input},
    {"ReduceMin", 18, axes_to_input},
    {"ReduceProd", 18, axes_to_input},
    {"ReduceL1", 18, axes_to_input},
    {"ReduceL2", 18, axes_to_input},
    {"ReduceSumSquare", 18, axes_to_input},
    {"ReduceLogSum", 18, axes_to_input},
    {"ReduceLogSumExp", 18, axes_to_input},
};

}  // namespace

Variable& scalar_like_data(const Draft& draft, float value) {
  const DType dtype = draft.input(0).dtype();
  if (!dtypes::floats.contains(dtype)) draft.refuse(concat({"an input of dtype ", dtype_name(dtype)}));
  return draft.builder().scalar(value, dtype);
}

std::string_view current_name(std::string_view op_type) {
  if (op_type == "Upsample") return "Resize";
  if (op_type == "DynamicSlice") return "Slice";
  return op_type == "Scatter" ? "ScatterElements" : op_type;
}

void add_upgraded(Draft& draft) {
  for (const Upgrade& upgrade : upgrades) {
    const bool concerns_it =
        upgrade.op_type.empty() ? draft.def.domain.empty() : upgrade.op_type == draft.def.type;
    if (concerns_it && draft.opset < upgrade.since) upgrade.apply(draft);
    if (draft.results) return;
  }
  draft.add_to_graph();
}

}  // namespace firecrest::onnx
