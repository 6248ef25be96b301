#include "core/ops/regions.h"

#include "core/kernels/element_bits.h"

namespace firecrest {

FindRegions region_finder(std::string_view type) {
  static constexpr std::pair<std::string_view, FindRegions> finders[] = {
      {"Transpose", transpose_regions},
      {"Expand", expand_regions},
      {"Tile", tile_regions},
      {"DepthToSpace", depth_to_space_regions},
      {"SpaceToDepth", space_to_depth_regions},
      {"Slice", slice_regions},
      {"Concat", concat_regions},
      {"Split", split_regions},
      {"Pad", pad_regions},
  };
  for (const auto& [name, find] : finders) {
    if (name == type) return find;
  }
  return nullptr;
}

int64_t Region::count() const {
  int64_t count = 1;
  for (const CopyAxis& axis : axes) count *= axis.size;
  return count;
}

Region box(IntSpan sizes, IntSpan from_shape, IntSpan to_shape) {
  Region region;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    region.axes.push_back({sizes[axis], element_count(from_shape.subspan(axis + 1)),
                           element_count(to_shape.subspan(axis + 1))});
  }
  return region;
}

void copy_regions(const Regions& regions, const KernelCall& call) {
  for (const Region& region : regions) {
    const int64_t count = region.count();
    for (int64_t element = 0; element < count; ++element) {
      int64_t from = region.from_offset;
      int64_t to = region.to_offset;
      int64_t rest = element;
      for (auto axis = region.axes.rbegin(); axis != region.axes.rend(); ++axis) {
        from += rest % axis->size * axis->from_stride;
        to += rest % axis->size * axis->to_stride;
        rest /= axis->size;
      }
      store_bits(call.outputs[region.output], to, load_bits(call.inputs[region.input], from));
    }
  }
}

}  // namespace firecrest
