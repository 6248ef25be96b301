#include "core/ops/window.h"

#include "core/graph/inference.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// It keeps a padded size, and any position in it, within 32 bits.
constexpr int64_t max_window_value = int64_t{1} << 28;

/// An attribute with `count` values, which all default to the lowest that is allowed.
Ints values_of(const Attributes& attributes, std::string_view name, size_t count, int64_t lowest) {
  Ints values = attributes.has(name) ? attributes.ints(name) : Ints();
  if (values.empty()) values.assign(count, lowest);
  if (values.size() != count) reject({name, " must have ", count, " values, not ", to_string(values), "."});
  for (const int64_t value : values) {
    if (value < lowest || value > max_window_value) {
      reject(
          {name, " must lie between ", lowest, " and ", max_window_value, ", not ", to_string(values), "."});
    }
  }
  return values;
}

struct SymbolicAxis {
  int64_t stride;
  int64_t dilation;
  Dim pad_before;
  Dim pad_after;
  Dim output;
};

Dim extent_of(Dim kernel, int64_t dilation) {
  if (kernel.is_static() && (kernel.value() < 1 || kernel.value() > max_window_value / dilation)) {
    reject({"A kernel size must lie between 1 and ", max_window_value / dilation, ", not ", kernel.value(),
            "."});
  }
  return (kernel - 1) * dilation + 1;
}

void pad_to_same_size(SymbolicAxis& axis, Dim input, Dim extent, bool odd_pad_goes_last) {
  axis.output = ceil_div(input, axis.stride);
  const Dim total = axis.stride == 1 ? extent - 1 : max((axis.output - 1) * axis.stride + extent - input, 0);
  axis.pad_before = floor_div(odd_pad_goes_last ? total : total + 1, 2);
  axis.pad_after = total - axis.pad_before;
}

void count_windows(SymbolicAxis& axis, Dim input, Dim extent, bool rounds_up) {
  const Dim padded = input + axis.pad_before + axis.pad_after;
  axis.output = floor_div(padded - extent + (rounds_up ? axis.stride - 1 : 0), axis.stride) + 1;
  if (rounds_up) {
    // The last window is dropped if it would start past the image.
    const Dim starts = ceil_div(input + axis.pad_before, axis.stride);
    const bool only_the_last_can = (extent - axis.pad_after - 1).is_never_negative();
    axis.output = min(axis.output, only_the_last_can ? starts : max(starts, axis.output - 1));
  }
  if (axis.output.is_static() && axis.output.value() < 1) {
    reject({"A window that spans ", extent.to_string(), " does not fit a padded size of ", padded.to_string(),
            "."});
  }
}

std::vector<SymbolicAxis> slide(const Attributes& attributes, DimSpan image, DimSpan kernel) {
  const size_t rank = image.size();
  if (kernel.size() != rank) {
    reject(
        {"The kernel must have ", rank, " sizes, one for each spatial axis, not ", to_string(kernel), "."});
  }
  const std::string& auto_pad = attributes.text("auto_pad");
  const bool is_explicit = auto_pad == "NOTSET";
  const bool rounds_up = is_explicit && attributes.has("ceil_mode") && attributes.flag("ceil_mode");
  const Ints strides = values_of(attributes, "strides", rank, 1);
  const Ints dilations = values_of(attributes, "dilations", rank, 1);
  const Ints pads = is_explicit ? values_of(attributes, "pads", 2 * rank, 0) : Ints(2 * rank);

  std::vector<SymbolicAxis> axes;
  for (size_t i = 0; i < rank; ++i) {
    SymbolicAxis axis{strides[i], dilations[i], pads[i], pads[rank + i], 0};
    const Dim extent = extent_of(kernel[i], axis.dilation);
    if (auto_pad.starts_with("SAME")) {
      pad_to_same_size(axis, image[i], extent, auto_pad == "SAME_UPPER");
    } else {
      count_windows(axis, image[i], extent, rounds_up);
    }
    axes.push_back(axis);
  }
  return axes;
}

/// The sizes that `output_shape` asks for, or none. Some exporters put the batch and the channels first.
Ints wanted_sizes(const Attributes& attributes, size_t rank) {
  Ints sizes = attributes.has("output_shape") ? attributes.ints("output_shape") : Ints();
  if (sizes.size() == rank + 2) sizes.erase(sizes.begin(), sizes.begin() + 2);
  return sizes.empty() ? sizes : values_of({{"output_shape", sizes}}, "output_shape", rank, 1);
}

/// The axes of a transposed convolution, whose padding is cut off the result.
std::vector<SymbolicAxis> spread(const Attributes& attributes, DimSpan image, DimSpan kernel) {
  const size_t rank = image.size();
  const std::string& auto_pad = attributes.text("auto_pad");
  const Ints strides = values_of(attributes, "strides", rank, 1);
  const Ints dilations = values_of(attributes, "dilations", rank, 1);
  const Ints additions = values_of(attributes, "output_padding", rank, 0);
  const Ints wanted = wanted_sizes(attributes, rank);
  const bool is_explicit = auto_pad == "NOTSET" && wanted.empty();
  const Ints pads = is_explicit ? values_of(attributes, "pads", 2 * rank, 0) : Ints(2 * rank);

  std::vector<SymbolicAxis> axes;
  for (size_t i = 0; i < rank; ++i) {
    SymbolicAxis axis{strides[i], dilations[i], pads[i], 0, 0};
    const Dim covered = (image[i] - 1) * axis.stride + extent_of(kernel[i], axis.dilation);
    if (wanted.empty() && !auto_pad.starts_with("SAME")) {
      axis.output = covered + additions[i] - pads[i] - pads[rank + i];
    } else {
      axis.output = wanted.empty() ? image[i] * axis.stride : wanted[i];
      const Dim total = max(covered + additions[i] - axis.output, 0);
      axis.pad_before = floor_div(auto_pad == "SAME_UPPER" ? total : total + 1, 2);
    }
    if (axis.output.is_static() && axis.output.value() < 1)
      reject({"A size of the result would be ", axis.output.value(), "; it must be at least 1."});
    axis.pad_after = covered - axis.pad_before - axis.output;
    axes.push_back(axis);
  }
  return axes;
}

Dims outputs_of(const std::vector<SymbolicAxis>& axes) {
  Dims sizes;
  for (const SymbolicAxis& axis : axes) sizes.push_back(axis.output);
  return sizes;
}

Window resolved(const std::vector<SymbolicAxis>& axes, IntSpan image, IntSpan kernel) {
  Window window;
  for (const SymbolicAxis& axis : axes) {
    window.push_back({.input = image[window.size()],
                      .output = axis.output.value(),
                      .kernel = kernel[window.size()],
                      .stride = axis.stride,
                      .dilation = axis.dilation,
                      .pad_before = axis.pad_before.value(),
                      .pad_after = axis.pad_after.value()});
  }
  return window;
}

}  // namespace

OpDef& with_window_attributes(OpDef& op) {
  return op.choice("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"})
      .optional_attribute("dilations", AttributeKind::integers)
      .optional_attribute("pads", AttributeKind::integers)
      .optional_attribute("strides", AttributeKind::integers);
}

Dims window_output(const Attributes& attributes, DimSpan image, DimSpan kernel) {
  return outputs_of(slide(attributes, image, kernel));
}

Window resolve_window(const Attributes& attributes, IntSpan image, IntSpan kernel) {
  return resolved(slide(attributes, to_dims(image), to_dims(kernel)), image, kernel);
}

Dims transposed_window_output(const Attributes& attributes, DimSpan image, DimSpan kernel) {
  return outputs_of(spread(attributes, image, kernel));
}

Window resolve_transposed_window(const Attributes& attributes, IntSpan image, IntSpan kernel) {
  Window window = resolved(spread(attributes, to_dims(image), to_dims(kernel)), image, kernel);
  for (WindowAxis& axis : window) std::swap(axis.input, axis.output);
  return window;
}

std::optional<Ints> fixed_padding(const Attributes& attributes, DimSpan image, DimSpan kernel) {
  const std::vector<SymbolicAxis> axes = slide(attributes, image, kernel);
  Dims pads;
  for (const SymbolicAxis& axis : axes) pads.push_back(axis.pad_before);
  for (const SymbolicAxis& axis : axes) pads.push_back(axis.pad_after);
  return static_sizes(pads);
}

DimSpan image_of(DimSpan shape, AxisOrder order) {
  return shape.subspan(order == AxisOrder::channels_last ? 1 : 2, shape.size() - 2);
}

Dims batch_of_images(Dim batch, Dim channels, Dims image, AxisOrder order) {
  image.insert(order == AxisOrder::channels_last ? image.end() : image.begin(), channels);
  image.insert(image.begin(), batch);
  return image;
}

std::vector<Tap> taps_at(std::span<const WindowAxis> window, size_t position) {
  if (window.empty()) return {{0, 0}};
  const WindowAxis& axis = window.back();
  const auto along = static_cast<int64_t>(position % axis.output);
  const TapRange range = axis.taps_on_input(along);
  std::vector<Tap> taps;
  for (const Tap outer : taps_at(window.first(window.size() - 1), position / axis.output)) {
    for (int64_t tap = range.begin; tap < range.end; ++tap) {
      taps.push_back({static_cast<size_t>(outer.kernel * axis.kernel + tap),
                      static_cast<size_t>(outer.image * axis.input + axis.source(along, tap))});
    }
  }
  return taps;
}

}  // namespace firecrest
