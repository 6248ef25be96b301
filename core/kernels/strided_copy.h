#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace firecrest {

/// One loop of a copy. A stride of 0 repeats the source, and a negative one reverses it.
struct CopyAxis {
  int64_t size = 1;
  int64_t from_stride = 0;
  int64_t to_stride = 0;
};

/// A copy between two strided layouts, prepared once for its shape. The two loops that matter most to the
/// cache are cut into tiles, which threads may copy in any order.
class StridedCopy {
 public:
  /// Strides count elements of 1, 2, 4 or 8 bytes, outermost first. No axis is empty, and the two layouts
  /// do not overlap.
  StridedCopy(std::span<const CopyAxis> axes, size_t element_bytes);

  size_t tile_count() const { return tile_count_; }
  size_t tile_elements() const { return tile_rows_ * tile_columns_; }
  /// Copies the tiles from `begin` up to `end`. The pointers are to the first element of each layout.
  void run(const std::byte* from, std::byte* into, size_t begin, size_t end) const;

  /// A `CopyAxis` whose strides count bytes.
  struct Loop {
    ptrdiff_t size = 1;
    ptrdiff_t from = 0;
    ptrdiff_t into = 0;
  };
  using TileKernel = void (*)(const std::byte* from, std::byte* into, Loop rows, Loop columns);

 private:
  /// The loops over tiles, the last two being those along `rows_` and `columns_`.
  std::vector<Loop> tile_loops_;
  Loop rows_;
  Loop columns_;
  ptrdiff_t tile_rows_ = 1;
  ptrdiff_t tile_columns_ = 1;
  size_t tile_count_ = 1;
  TileKernel kernel_ = nullptr;
};

}  // namespace firecrest
