#include "core/ops/resize.h"

#include <numeric>

#include "core/base/convert.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/element_bits.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/resampling.h"
#include "core/ops/saturation.h"
#include "core/ops/size_lists.h"

namespace firecrest {
namespace {

enum Input : uint8_t { x_input, roi_input, scales_input, sizes_input };

/// A scale that is a multiple of one over this is taken to be meant exactly.
constexpr int64_t exact_scale_denominator = 256;

bool is_exact(double scale) { return std::fmod(scale * exact_scale_denominator, 1) == 0; }

bool crops(const Attributes& attributes) {
  return attributes.text("coordinate_transformation_mode") == "tf_crop_and_resize";
}

bool keeps_aspect_ratio(const Attributes& attributes) {
  return attributes.text("keep_aspect_ratio_policy") != "stretch";
}

/// The axes that `roi`, `scales` and `sizes` list.
Ints listed_axes(const Attributes& attributes, size_t rank) {
  Ints axes = attributes.has("axes") ? attributes.ints("axes") : Ints();
  resolve_axes(axes, rank);
  for (int64_t& axis : axes) axis = static_cast<int64_t>(resolve_axis(axis, rank));
  if (axes.empty()) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
  }
  return axes;
}

/// The one scale of all listed axes, where the aspect ratio is kept.
Scale common_scale(const Attributes& attributes, IntSpan original, IntSpan wanted) {
  const bool takes_least = attributes.text("keep_aspect_ratio_policy") == "not_larger";
  std::optional<Scale> common;
  for (size_t i = 0; i < original.size(); ++i) {
    if (original[i] == 0) continue;
    const Scale scale = {static_cast<double>(wanted[i]), static_cast<double>(original[i])};
    if (!common || (scale.value() < common->value()) == takes_least) common = scale;
  }
  return common.value_or(Scale());
}

Dim checked_size(double size) {
  if (size > INT32_MAX) fail(ErrorCode::out_of_memory, {"A size of the result would be 2^31 or more."});
  return static_cast<int64_t>(size);
}

Dim scaled(Dim size, double scale) {
  if (!(scale > 0 && scale <= INT32_MAX)) reject({"The scales must be above 0 and below 2^31."});
  if (size.is_static()) {
    // In float32, 10 * 0.7 is the 7 that was meant.
    const double product = size.value() * scale;
    return checked_size(is_exact(scale) ? product : static_cast<float>(product));
  }
  if (!is_exact(scale)) return Dim::unknown();
  const auto numerator = static_cast<int64_t>(scale * exact_scale_denominator);
  const int64_t common = std::gcd(numerator, exact_scale_denominator);
  return floor_div(size * (numerator / common), exact_scale_denominator / common);
}

Dims sizes_from_scales(const Inference& in, Dims sizes) {
  require_shape("scales", in.shape(scales_input), {std::ssize(sizes)});
  const auto scales = in.numbers(scales_input);
  if (!scales) return unknown_dims(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = scaled(sizes[i], (*scales)[i]);
  return sizes;
}

Dims sizes_from_sizes(const Inference& in, const Dims& original) {
  require_shape("sizes", in.shape(sizes_input), {std::ssize(original)});
  Dims sizes = listed_sizes(in, sizes_input, "The sizes").value_or(unknown_dims(original.size()));
  if (!keeps_aspect_ratio(in.attributes())) return sizes;
  const std::optional<Ints> from = static_sizes(original);
  const std::optional<Ints> to = static_sizes(sizes);
  if (!from || !to) return unknown_dims(sizes.size());
  const Scale scale = common_scale(in.attributes(), *from, *to);
  for (size_t i = 0; i < sizes.size(); ++i)
    sizes[i] = checked_size((*from)[i] * scale.resized / scale.original + 0.5);
  return sizes;
}

/// Exporters write an empty tensor for an input that they leave out.
Dim length_of(const Inference& in, Input input) { return in.has(input) ? product(in.shape(input)) : 0; }

Dims resized_sizes(const Inference& in, const Dims& original) {
  const Dim scales = length_of(in, scales_input);
  const Dim sizes = length_of(in, sizes_input);
  if ((scales == 0 && sizes == 0) || (never_equal(scales, 0) && never_equal(sizes, 0)))
    reject({"Exactly one of scales and sizes must be given."});
  if (sizes == 0) return sizes_from_scales(in, original);
  return scales == 0 ? sizes_from_sizes(in, original) : unknown_dims(original.size());
}

void infer_resize(Inference& in) {
  const Attributes& attributes = in.attributes();
  if (!resize_only_moves(attributes) && !dtypes::numbers.contains(in.dtype(x_input)))
    reject({"Elements of dtype ", dtype_name(in.dtype(x_input)), " cannot be interpolated or extrapolated."});
  Dims shape = in.shape(x_input);
  const Ints axes = listed_axes(attributes, shape.size());
  if (crops(attributes) && never_equal(length_of(in, roi_input), 0))
    require_shape("roi", in.shape(roi_input), {2 * std::ssize(axes)});
  const Dims sizes = resized_sizes(in, permute(shape, axes));
  for (size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = sizes[i];
  if (product(in.shape(x_input)) == 0 && never_equal(product(shape), 0))
    reject(
        {"The empty shape ", to_string(in.shape(x_input)), " cannot be resized to ", to_string(shape), "."});
  in.set_shape(std::move(shape));
  in.output().order = in.type(x_input).order;
}

template <typename Wide>
std::vector<Wide> read_if_given(const TensorView& input) {
  return input.present() ? read_as<Wide>(input) : std::vector<Wide>();
}

/// Applies the filters in turn. `combine` makes one element from its taps and a function that reads a source.
template <typename Value, typename Combine>
std::vector<Value> filtered(std::vector<Value> values, const KernelCall& call, Combine combine) {
  Ints shape(call.inputs[x_input].shape.begin(), call.inputs[x_input].shape.end());
  for (const AxisFilter& filter : resize_filters(call)) {
    const AxisSplit split = AxisSplit::of(shape, filter.axis(), filter.axis() + 1);
    shape[filter.axis()] = static_cast<int64_t>(filter.size());
    std::vector<Value> next(element_count(shape));
    for (size_t i = 0; i < next.size(); ++i) {
      const size_t row = i / split.inner;
      const Value* column = &values[row / filter.size() * split.length * split.inner + i % split.inner];
      next[i] = combine(filter.taps(row % filter.size()),
                        [&](const FilterTap& tap) { return column[tap.source * split.inner]; });
    }
    values = std::move(next);
  }
  return values;
}

void write_rounded(std::vector<double> values, const TensorView& output) {
  if (dtypes::integers.contains(output.dtype)) {
    const IntegerRange range(output.dtype);
    for (double& value : values) value = range.saturate(std::nearbyint(value));
  }
  write_from(values, output);
}

/// It moves bits, since a double does not hold every int64.
void resize_nearest(const KernelCall& call) {
  const TensorView& x = call.inputs[x_input];
  uint64_t outside = 0;
  if (crops(call.attributes))
    write_rounded({call.attributes.real("extrapolation_value")}, {x.dtype, {}, &outside});
  std::vector<uint64_t> bits(x.count());
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = load_bits(x, i);
  bits = filtered(std::move(bits), call,
                  [&](auto taps, auto read) { return taps.empty() ? outside : read(taps[0]); });
  for (size_t i = 0; i < bits.size(); ++i) store_bits(call.outputs[0], i, bits[i]);
}

void resize_interpolating(const KernelCall& call) {
  const double outside = call.attributes.real("extrapolation_value");
  const auto weigh = [&](auto taps, auto read) {
    double sum = taps.empty() ? outside : 0;
    for (const FilterTap& tap : taps) sum += tap.weight * read(tap);
    return sum;
  };
  write_rounded(filtered(read_as<double>(call.inputs[x_input]), call, weigh), call.outputs[0]);
}

void resize(const KernelCall& call) {
  (call.attributes.text("mode") == "nearest" ? resize_nearest : resize_interpolating)(call);
}

}  // namespace

bool resize_only_moves(const Attributes& attributes) {
  return attributes.text("mode") == "nearest" && !crops(attributes);
}

std::vector<AxisFilter> resize_filters(const KernelCall& call) {
  const Attributes& attributes = call.attributes;
  const Ints from(call.inputs[x_input].shape.begin(), call.inputs[x_input].shape.end());
  const IntSpan to = call.outputs[0].shape;
  const Ints axes = listed_axes(attributes, from.size());
  const auto roi = read_if_given<double>(crops(attributes) ? call.inputs[roi_input] : TensorView());
  const auto scales = read_if_given<double>(call.inputs[scales_input]);
  const Ints sizes = read_if_given<int64_t>(call.inputs[sizes_input]);

  const auto turn_of = [&](const AxisFilter& filter) {
    return std::pair(static_cast<double>(filter.size()) / from[filter.axis()], from.size() - filter.axis());
  };
  std::vector<AxisFilter> filters;
  for (size_t i = 0; i < axes.size(); ++i) {
    ResizedAxis axis = {static_cast<size_t>(axes[i]), from[axes[i]], to[axes[i]]};
    if (!scales.empty()) {
      axis.scale = {scales[i], 1, !is_exact(scales[i])};
    } else if (keeps_aspect_ratio(attributes)) {
      axis.scale = common_scale(attributes, permute(from, axes), sizes);
    } else {
      axis.scale = {static_cast<double>(axis.output), static_cast<double>(axis.input)};
    }
    if (!roi.empty()) std::tie(axis.start, axis.end) = std::pair(roi[i], roi[axes.size() + i]);
    if (axis.scale.value() == 1 && axis.start == 0 && axis.end == 1) continue;
    AxisFilter filter = resampling_filter(axis, attributes);
    filters.insert(std::ranges::upper_bound(filters, turn_of(filter), {}, turn_of), std::move(filter));
  }
  return filters;
}

void define_resize(OpDefs& ops) {
  ops.emplace_back("Resize", "Resamples axes to new sizes. It also serves the older Upsample.")
      .since(10)
      .input("X", dtypes::numbers | DType::boolean | DType::string)
      .rank(1, max_rank)
      .input("roi", dtypes::floats)
      .optional()
      .decides_shape()
      .input("scales", DType::float32)
      .optional()
      .decides_shape()
      .input("sizes", DType::int64)
      .optional()
      .decides_shape()
      .output("Y", Like{"X"})
      .integer("antialias", 0)
      .optional_attribute("axes", AttributeKind::integers)
      .choice("coordinate_transformation_mode",
              {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
               "tf_half_pixel_for_nn", "tf_crop_and_resize"})
      .real("cubic_coeff_a", -0.75F)
      .integer("exclude_outside", 0)
      .real("extrapolation_value", 0)
      .choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"})
      .choice("mode", {"nearest", "linear", "cubic"})
      .choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})
      .infer(infer_resize)
      .reference(resize);
}

}  // namespace firecrest
