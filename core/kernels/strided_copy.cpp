#include "core/kernels/strided_copy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/kernels/copy_bytes.h"
#include "core/kernels/simd.h"

namespace firecrest {
namespace {

using Loop = StridedCopy::Loop;
using simd::I32x4;

constexpr ptrdiff_t vector_bytes = sizeof(I32x4);
constexpr ptrdiff_t word_bytes = sizeof(int32_t);
/// A tile's source and destination fit the first-level cache together.
constexpr ptrdiff_t tile_bytes = 16384;
/// Each loop has two or more turns, a tensor has fewer than 2^31 elements, and two loops walk the tiles.
constexpr size_t max_loops = 33;

I32x4 load(const std::byte* from) {
  I32x4 value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

void store(std::byte* into, I32x4 value) { std::memcpy(into, &value, sizeof value); }

template <size_t Width>
[[gnu::noinline]] void copy_elements(const std::byte* from, std::byte* into, Loop rows, Loop columns) {
  for (ptrdiff_t row = 0; row < rows.size; ++row) {
    for (ptrdiff_t column = 0; column < columns.size; ++column) {
      std::memcpy(into + row * rows.into + column * columns.into,
                  from + row * rows.from + column * columns.from, Width);
    }
  }
}

/// For rows that are contiguous on both sides.
void copy_rows(const std::byte* from, std::byte* into, Loop rows, Loop columns) {
  for (ptrdiff_t row = 0; row < rows.size; ++row) {
    copy_bytes(from + row * rows.from, columns.size * columns.into, into + row * rows.into);
  }
}

/// For rows that each repeat one element over a vector or more.
template <typename Element>
void fill_rows(const std::byte* from, std::byte* into, Loop rows, Loop columns) {
  const ptrdiff_t size = columns.size * columns.into;
  if (size < vector_bytes) return copy_elements<sizeof(Element)>(from, into, rows, columns);
  for (ptrdiff_t row = 0; row < rows.size; ++row) {
    Element element;
    std::memcpy(&element, from + row * rows.from, sizeof element);
    std::array<Element, vector_bytes / sizeof(Element)> repeated;
    repeated.fill(element);
    const auto pattern = std::bit_cast<I32x4>(repeated);
    std::byte* start = into + row * rows.into;
    for (ptrdiff_t at = 0; at < size - vector_bytes; at += vector_bytes) store(start + at, pattern);
    store(start + size - vector_bytes, pattern);
  }
}

/// Copies what a vector kernel leaves when it stops after these rows and columns.
void copy_remaining_words(const std::byte* from, std::byte* into, Loop rows, Loop columns,
                          ptrdiff_t rows_done, ptrdiff_t columns_done) {
  if (columns_done < columns.size) {
    copy_elements<word_bytes>(from + columns_done * columns.from, into + columns_done * columns.into,
                              {rows_done, rows.from, rows.into},
                              {columns.size - columns_done, columns.from, columns.into});
  }
  if (rows_done < rows.size) {
    copy_elements<word_bytes>(from + rows_done * rows.from, into + rows_done * rows.into,
                              {rows.size - rows_done, rows.from, rows.into}, columns);
  }
}

/// For 4-byte elements where the source is contiguous down the columns and the destination along the rows.
void transpose_words(const std::byte* from, std::byte* into, Loop rows, Loop columns) {
  const ptrdiff_t whole_rows = rows.size & ~3;
  const ptrdiff_t whole_columns = columns.size & ~3;
  for (ptrdiff_t row = 0; row < whole_rows; row += 4) {
    for (ptrdiff_t column = 0; column < whole_columns; column += 4) {
      const std::byte* source = from + row * word_bytes + column * columns.from;
      const I32x4 a = load(source);
      const I32x4 b = load(source + columns.from);
      const I32x4 c = load(source + 2 * columns.from);
      const I32x4 d = load(source + 3 * columns.from);
      const I32x4 ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
      const I32x4 ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
      const I32x4 cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
      const I32x4 cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
      std::byte* target = into + row * rows.into + column * word_bytes;
      store(target, __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5));
      store(target + rows.into, __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7));
      store(target + 2 * rows.into, __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5));
      store(target + 3 * rows.into, __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7));
    }
  }
  copy_remaining_words(from, into, rows, columns, whole_rows, whole_columns);
}

/// `transpose_words` from three planes to adjacent triples, as for an RGB image going channels-last.
void interleave_three(const std::byte* from, std::byte* into, Loop rows, Loop columns) {
  const ptrdiff_t whole_rows = rows.size & ~3;
  for (ptrdiff_t row = 0; row < whole_rows; row += 4) {
    const std::byte* source = from + row * word_bytes;
    const I32x4 a = load(source);
    const I32x4 b = load(source + columns.from);
    const I32x4 c = load(source + 2 * columns.from);
    const I32x4 ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const I32x4 ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const I32x4 bc_low = __builtin_shufflevector(b, c, 0, 4, 1, 5);
    std::byte* target = into + row * rows.into;
    store(target, __builtin_shufflevector(ab_low, c, 0, 1, 4, 2));
    store(target + vector_bytes, __builtin_shufflevector(bc_low, ab_high, 2, 3, 4, 5));
    store(target + 2 * vector_bytes, __builtin_shufflevector(ab_high, c, 6, 2, 3, 7));
  }
  copy_remaining_words(from, into, rows, columns, whole_rows, columns.size);
}

/// The inverse of `interleave_three`.
void deinterleave_three(const std::byte* from, std::byte* into, Loop rows, Loop columns) {
  const ptrdiff_t whole_columns = columns.size & ~3;
  for (ptrdiff_t column = 0; column < whole_columns; column += 4) {
    const std::byte* source = from + column * columns.from;
    const I32x4 first = load(source);
    const I32x4 second = load(source + vector_bytes);
    const I32x4 third = load(source + 2 * vector_bytes);
    const I32x4 bc_low = __builtin_shufflevector(first, second, 1, 2, 4, 5);
    const I32x4 ab_high = __builtin_shufflevector(second, third, 2, 3, 5, 6);
    std::byte* target = into + column * word_bytes;
    store(target, __builtin_shufflevector(first, ab_high, 0, 3, 4, 6));
    store(target + rows.into, __builtin_shufflevector(bc_low, ab_high, 0, 2, 5, 7));
    store(target + 2 * rows.into, __builtin_shufflevector(bc_low, third, 1, 3, 4, 7));
  }
  copy_remaining_words(from, into, rows, columns, rows.size, whole_columns);
}

StridedCopy::TileKernel choose_kernel(Loop rows, Loop columns, ptrdiff_t width) {
  static constexpr StridedCopy::TileKernel fills[] = {fill_rows<uint8_t>, fill_rows<uint16_t>,
                                                      fill_rows<uint32_t>, fill_rows<uint64_t>};
  static constexpr StridedCopy::TileKernel copies[] = {copy_elements<1>, copy_elements<2>, copy_elements<4>,
                                                       copy_elements<8>};
  const int width_rank = std::countr_zero(static_cast<size_t>(width));
  if (columns.into != width) return copies[width_rank];
  if (columns.from == width) return copy_rows;
  if (columns.from == 0) return fills[width_rank];
  if (width != word_bytes || rows.from != width) return copies[width_rank];
  if (columns.size == 3 && rows.into == 3 * width) return interleave_three;
  if (rows.size == 3 && columns.from == 3 * width) return deinterleave_three;
  return transpose_words;
}

/// The fewest loops that visit the same elements in the same order.
std::vector<Loop> merge_axes(std::span<const CopyAxis> axes, ptrdiff_t width) {
  std::vector<Loop> loops;
  for (const CopyAxis& axis : axes) {
    if (axis.size == 1) continue;
    Loop loop = {static_cast<ptrdiff_t>(axis.size), static_cast<ptrdiff_t>(axis.from_stride * width),
                 static_cast<ptrdiff_t>(axis.to_stride * width)};
    if (!loops.empty() && loops.back().from == loop.from * axis.size &&
        loops.back().into == loop.into * axis.size) {
      loop.size *= loops.back().size;
      loops.pop_back();
    }
    loops.push_back(loop);
  }
  return loops;
}

Loop take_last(std::vector<Loop>& loops) {
  if (loops.empty()) return {};
  const Loop last = loops.back();
  loops.pop_back();
  return last;
}

Loop over_tiles(Loop loop, ptrdiff_t tile_size) {
  if (tile_size == loop.size) return {};
  return {(loop.size - 1) / tile_size + 1, loop.from * tile_size, loop.into * tile_size};
}

}  // namespace

StridedCopy::StridedCopy(std::span<const CopyAxis> axes, size_t element_bytes) {
  auto width = static_cast<ptrdiff_t>(element_bytes);
  tile_loops_ = merge_axes(axes, width);
  columns_ = take_last(tile_loops_);
  // A run that fits a register is one wider element.
  const ptrdiff_t run = columns_.size * width;
  if (columns_.from == width && columns_.into == width && (run == 2 || run == 4 || run == 8)) {
    width = run;
    columns_ = take_last(tile_loops_);
  }

  // Where rows gather scattered elements, the tile's other loop is the one that reads their neighbours.
  const auto contiguous = std::ranges::find(tile_loops_, width, &Loop::from);
  const bool transposes = columns_.from != 0 && columns_.from != width && contiguous != tile_loops_.end();
  if (transposes) std::rotate(contiguous, contiguous + 1, tile_loops_.end());
  rows_ = take_last(tile_loops_);

  // Tiles are cut at multiples of four, so that only the tensor's own edges leave vectors partly full.
  const ptrdiff_t elements = tile_bytes / width;
  const ptrdiff_t square_side = 64;
  tile_columns_ =
      std::min(columns_.size, transposes ? std::max(square_side, elements / rows_.size & ~3) : elements);
  const ptrdiff_t fitting_rows = elements / tile_columns_;
  tile_rows_ = std::min(rows_.size, transposes ? (fitting_rows + 3) & ~3 : fitting_rows);
  tile_loops_.push_back(over_tiles(rows_, tile_rows_));
  tile_loops_.push_back(over_tiles(columns_, tile_columns_));
  for (const Loop& loop : tile_loops_) tile_count_ *= loop.size;
  kernel_ = choose_kernel(rows_, columns_, width);
}

void StridedCopy::run(const std::byte* from, std::byte* into, size_t begin, size_t end) const {
  const size_t depth = tile_loops_.size();
  std::array<ptrdiff_t, max_loops> turns;
  auto rest = static_cast<ptrdiff_t>(begin);
  for (size_t level = depth; level-- > 0;) {
    const Loop& loop = tile_loops_[level];
    turns[level] = rest % loop.size;
    rest /= loop.size;
    from += turns[level] * loop.from;
    into += turns[level] * loop.into;
  }
  for (size_t tile = begin; tile < end; ++tile) {
    Loop rows = rows_;
    Loop columns = columns_;
    rows.size = std::min(tile_rows_, rows.size - turns[depth - 2] * tile_rows_);
    columns.size = std::min(tile_columns_, columns.size - turns[depth - 1] * tile_columns_);
    kernel_(from, into, rows, columns);
    for (size_t level = depth; level-- > 0;) {
      const Loop& loop = tile_loops_[level];
      const ptrdiff_t step = turns[level] + 1 < loop.size ? 1 : -turns[level];
      turns[level] += step;
      from += step * loop.from;
      into += step * loop.into;
      if (step == 1) break;
    }
  }
}

}  // namespace firecrest
