#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/sampling.h"

namespace firecrest {

/// Where RoiAlign samples one region along one axis.
struct RoiAxis {
  /// Has none for a sample that lies more than a pixel off the image.
  AxisTaps taps(size_t bin, size_t sample) const;

  size_t size;
  double start;
  double bin_size;
  /// In each bin.
  size_t samples;
};

struct Roi {
  size_t image;
  RoiAxis rows;
  RoiAxis columns;
};

/// Writes one for each region of a RoiAlign. Rejects a bad batch index, and a region of no usable size.
void locate_rois(const KernelCall& call, std::span<Roi> rois);

}  // namespace firecrest
