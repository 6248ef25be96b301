#pragma once

#include <vector>

#include "core/graph/op_def.h"
#include "core/kernels/strided_copy.h"

// The geometry of the operators that only move elements, which every backend shares.

namespace firecrest {

/// A box of elements that goes from one of an operator's inputs to one of its outputs.
struct Region {
  /// As `input`: elements that earlier regions have written to the output.
  static constexpr size_t own_output = SIZE_MAX;
  /// As `input`: one element whose bits are all zero.
  static constexpr size_t zero = SIZE_MAX - 1;

  std::vector<CopyAxis> axes;
  size_t input = 0;
  size_t output = 0;
  int64_t from_offset = 0;
  int64_t to_offset = 0;

  int64_t count() const;
};
using Regions = std::vector<Region>;

/// A box of these sizes in the first corner of two row-major tensors of the same rank.
Region box(IntSpan sizes, IntSpan from_shape, IntSpan to_shape);

/// The plain loop, for regions that come from the inputs.
void copy_regions(const Regions& regions, const KernelCall& call);

// Each reads only shapes and the inputs that decide them, and is defined beside its operator. The regions,
// copied in order, fill the outputs; some may be empty.
Regions transpose_regions(const KernelCall& call);
Regions expand_regions(const KernelCall& call);
Regions tile_regions(const KernelCall& call);
Regions depth_to_space_regions(const KernelCall& call);
Regions space_to_depth_regions(const KernelCall& call);
Regions slice_regions(const KernelCall& call);
Regions concat_regions(const KernelCall& call);
Regions split_regions(const KernelCall& call);
Regions pad_regions(const KernelCall& call);

using FindRegions = Regions (*)(const KernelCall&);
/// Null for an operator that is not among those.
FindRegions region_finder(std::string_view type);

}  // namespace firecrest
