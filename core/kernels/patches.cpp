#include "core/kernels/patches.h"

#include "core/kernels/simd.h"

namespace firecrest {
namespace {

void accumulate(const float* from, size_t count, float* into) {
  size_t i = 0;
  for (; i + simd::lanes <= count; i += simd::lanes)
    simd::store(into + i, simd::load(into + i) + simd::load(from + i));
  for (; i < count; ++i) into[i] += from[i];
}

/// `from` is one row of the kernel in the first patch of a row of the image.
void add_kernel_row(const Patches& patches, const float* from, float* y) {
  const WindowAxis& columns = patches.columns;
  const size_t groups = patches.groups;
  const size_t filters = patches.group_filters;
  const size_t group_size = patches.group_size();
  for (int64_t column = 0; column < columns.output; ++column, from += groups * group_size) {
    const TapRange taps = columns.taps_on_input(column);
    for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
      float* pixel = y + columns.source(column, tap) * groups * filters;
      for (size_t group = 0; group < groups; ++group)
        accumulate(from + group * group_size + tap * filters, filters, pixel + group * filters);
    }
  }
}

}  // namespace

void add_patches(const Patches& patches, float* y, int64_t begin, int64_t end) {
  const size_t kernel_row_size = patches.columns.kernel * patches.group_filters;
  for (int64_t row = patches.row_begin; row < patches.row_end; ++row) {
    const float* from = patches.values + (row - patches.row_begin) * patches.row_size();
    const TapRange taps = patches.rows.taps_between(row, begin, end);
    for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
      add_kernel_row(patches, from + tap * kernel_row_size,
                     y + patches.rows.source(row, tap) * patches.result_row_size());
    }
  }
}

}  // namespace firecrest
