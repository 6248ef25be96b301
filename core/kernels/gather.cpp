#include "core/kernels/gather.h"

#include <cstring>

#include "core/kernels/copy_bytes.h"

namespace firecrest {
namespace {

/// `Width` is the size of a slice, or 0 for any size.
template <size_t Width>
void gather_with_width(const GatheredSlices& slices, size_t begin, size_t end) {
  const size_t width = Width != 0 ? Width : slices.slice_bytes;
  const std::span<const uint32_t> picks = slices.picks;
  const size_t block_bytes = slices.block_bytes;
  const std::byte* block = slices.from + begin / picks.size() * block_bytes;
  std::byte* into = slices.into;
  size_t pick = begin % picks.size();
  for (size_t slice = begin; slice < end; ++slice) {
    if constexpr (Width != 0) {
      std::memcpy(into + slice * width, block + picks[pick] * width, Width);
    } else {
      copy_bytes(block + picks[pick] * width, width, into + slice * width);
    }
    if (++pick == picks.size()) {
      pick = 0;
      block += block_bytes;
    }
  }
}

}  // namespace

void gather_slices(const GatheredSlices& slices, size_t begin, size_t end) {
  switch (slices.slice_bytes) {
    case 1:
      return gather_with_width<1>(slices, begin, end);
    case 4:
      return gather_with_width<4>(slices, begin, end);
    case 8:
      return gather_with_width<8>(slices, begin, end);
    default:
      return gather_with_width<0>(slices, begin, end);
  }
}

}  // namespace firecrest
