#pragma once

#include <vector>

#include "core/graph/op_def.h"
#include "core/graph/value_type.h"
#include "core/kernels/window_axis.h"
#include "core/shape/dim.h"

// The geometry that convolutions and pools share. `image` and `kernel` hold spatial sizes only.

namespace firecrest {

using Window = std::vector<WindowAxis>;

/// Declares `auto_pad`, `dilations`, `pads` and `strides`.
OpDef& with_window_attributes(OpDef& op);

/// The sizes of the result. Rejects malformed attributes, and a window that does not fit its image.
Dims window_output(const Attributes& attributes, DimSpan image, DimSpan kernel);

/// The window, with `auto_pad` turned into numbers, for sizes that `window_output` has accepted.
Window resolve_window(const Attributes& attributes, IntSpan image, IntSpan kernel);

/// The paddings before each axis and then after each, as in `pads`. Nothing where only a run can tell.
std::optional<Ints> fixed_padding(const Attributes& attributes, DimSpan image, DimSpan kernel);

/// The sizes of a transposed convolution's result. Rejects malformed attributes.
Dims transposed_window_output(const Attributes& attributes, DimSpan image, DimSpan kernel);

/// The window of the convolution that leads from a transposed one's result back to its `image`. `pad_after`
/// is negative where the result goes on past the last window.
Window resolve_transposed_window(const Attributes& attributes, IntSpan image, IntSpan kernel);

/// The spatial axes of a batch of images.
DimSpan image_of(DimSpan shape, AxisOrder order);

/// The shape of a batch of images.
Dims batch_of_images(Dim batch, Dim channels, Dims image, AxisOrder order);

/// A row-major position in the kernel, and the one in the image that it reads.
struct Tap {
  size_t kernel;
  size_t image;
};

/// The taps that miss the padding, in row-major order, for a row-major position in the result.
std::vector<Tap> taps_at(std::span<const WindowAxis> window, size_t position);

}  // namespace firecrest
