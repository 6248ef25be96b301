#include "core/kernels/scatter.h"

#include "core/kernels/copy_bytes.h"

namespace firecrest {

void scatter_slices(const ScatteredSlices& slices, ScatterReduction reduction) {
  const size_t size = slices.slice_bytes;
  const std::byte* from = slices.from;
  for (const uint32_t target : slices.targets) {
    std::byte* into = slices.into + target * size;
    if (reduction == ScatterReduction::none) {
      copy_bytes(from, size, into);
    } else {
      auto* values = reinterpret_cast<float*>(into);
      const auto* updates = reinterpret_cast<const float*>(from);
      for (size_t i = 0; i < size / sizeof(float); ++i) values[i] = reduced(reduction, values[i], updates[i]);
    }
    from += size;
  }
}

}  // namespace firecrest
