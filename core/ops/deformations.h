#pragma once

#include "core/kernels/sampling.h"
#include "core/ops/window.h"

namespace firecrest {

/// The sizes of a DeformConv, and where it reads its image.
struct Deformation {
  Deformation() = default;
  explicit Deformation(const KernelCall& call);

  /// Writes the taps of each axis for one element of the kernel at one position of the result. `offsets`
  /// points at the first axis's offset for the two.
  template <typename Real>
  void locate(size_t tap, size_t position, const Real* offsets, AxisTaps* axes) const {
    for (size_t index = window.size(); index-- > 0;) {
      const WindowAxis& axis = window[index];
      const auto kernel = static_cast<size_t>(axis.kernel);
      const auto output = static_cast<size_t>(axis.output);
      const double pixel =
          static_cast<double>(axis.source(position % output, tap % kernel)) + offsets[index * positions];
      axes[index] = taps_around(pixel, axis.input, SampleMode::linear, SamplePadding::zeros);
      tap /= kernel;
      position /= output;
    }
  }

  Window window;
  size_t channels = 0;
  size_t filters = 0;
  size_t groups = 1;
  size_t offset_groups = 1;
  size_t image_size = 0;
  size_t taps = 0;
  size_t positions = 0;
};

}  // namespace firecrest
