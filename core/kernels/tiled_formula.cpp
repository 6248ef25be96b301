#include "core/kernels/tiled_formula.h"

#include <algorithm>
#include <utility>

#include "core/kernels/cast.h"
#include "core/kernels/copy_bytes.h"
#include "core/kernels/counts.h"

namespace firecrest {
namespace {

constexpr size_t tile_bytes = 2048;

/// Holds a tile of any loop dtype, and the rest of its last vector.
struct alignas(16) Tile {
  std::byte bytes[tile_bytes + 16];
};

/// Repeats the first element, of four or eight bytes, in whole vectors.
void repeat_first(std::byte* elements, size_t width, size_t count) {
  uint32_t halves[2];
  std::memcpy(&halves[0], elements, sizeof(uint32_t));
  std::memcpy(&halves[1], elements + width - sizeof(uint32_t), sizeof(uint32_t));
  const uint32_t vector __attribute__((vector_size(16))) = {halves[0], halves[1], halves[0], halves[1]};
#pragma GCC unroll 1
  for (size_t at = 0; at < count * width; at += sizeof vector)
    std::memcpy(elements + at, &vector, sizeof vector);
}

void convert(DType from_dtype, const std::byte* from, size_t count, DType dtype, std::byte* into) {
  if (from_dtype == dtype) return copy_bytes(from, count * bytes_of(dtype), into);
  cast_elements(from_dtype, from, count, dtype, into);
}

}  // namespace

TiledFormula::TiledFormula(std::span<const ChainLink> chain, DType loop_dtype,
                           std::span<const TensorView> operands, const TensorView& result)
    : chain_(chain), loop_dtype_(loop_dtype), result_dtype_(result.dtype) {
  std::array<size_t, max_chain_operands> elements_inside;
  elements_inside.fill(1);
  for (size_t from_end = 1; from_end <= result.rank(); ++from_end) {
    Axis axis{static_cast<size_t>(result.shape[result.rank() - from_end])};
    if (axis.size == 1) continue;
    Axis& inner = axes_[axis_count_ - 1];
    bool merges = true;
    for (size_t index = 0; index < operands.size(); ++index) {
      const IntSpan shape = operands[index].shape;
      if (from_end <= shape.size() && shape[shape.size() - from_end] != 1) {
        axis.strides[index] = elements_inside[index];
        elements_inside[index] *= axis.size;
      }
      merges &= axis.strides[index] == inner.strides[index] * inner.size;
    }
    if (inner.size == 1) {
      inner = axis;
    } else if (merges) {
      inner.size *= axis.size;
    } else {
      axes_[axis_count_++] = axis;
    }
  }
  const size_t capacity = tile_bytes / bytes_of(loop_dtype);
  tile_columns_ = std::min(axes_[0].size, capacity);
  tile_rows_ = std::min(axes_[1].size, capacity / tile_columns_);
  tiles_across_ = pieces(axes_[0].size, tile_columns_);
  tiles_down_ = pieces(axes_[1].size, tile_rows_);
  plane_count_ = result.count() / axes_[0].size / axes_[1].size;
}

void TiledFormula::lay_out(size_t index, DType dtype, const std::byte* from, size_t rows, size_t columns,
                           std::byte* into) const {
  const bool is_repeated = axes_[0].strides[index] == 0;
  const size_t row_stride = axes_[1].strides[index];
  if (row_stride == (is_repeated ? 0 : columns)) columns *= std::exchange(rows, 1);
  const size_t width = bytes_of(loop_dtype_);
  for (; rows > 0; --rows, from += row_stride * bytes_of(dtype), into += columns * width) {
    convert(dtype, from, is_repeated ? 1 : columns, loop_dtype_, into);
    if (is_repeated) repeat_first(into, width, columns);
  }
}

void TiledFormula::run(std::span<const TensorView> operands, void* result, size_t first_tile,
                       size_t end_tile) const {
  constexpr size_t max_sources = max_chain_operands + max_chain_length;
  std::array<Tile, max_sources> tiles;
  std::array<const void*, max_sources> sources{};
  // What each operand's tile holds, so that a scalar or a row that repeats is laid out just once.
  std::array<const std::byte*, max_chain_operands> filled_from{};
  std::array<size_t, max_chain_operands> filled_count{};
  std::array<size_t, max_chain_operands> widths{};
  for (size_t index = 0; index < operands.size(); ++index) widths[index] = bytes_of(operands[index].dtype);
  const size_t result_width = bytes_of(result_dtype_);
  const size_t granule = loop_dtype_ == DType::float32 ? simd::lanes : 1;

  for (size_t tile = first_tile; tile < end_tile; ++tile) {
    const size_t plane = tile / tiles_across_ / tiles_down_;
    std::array<size_t, max_rank + 1> position;
    position[0] = tile % tiles_across_ * tile_columns_;
    position[1] = tile / tiles_across_ % tiles_down_ * tile_rows_;
#pragma GCC unroll 1
    for (size_t axis = 2, rest = plane; axis < axis_count_; rest /= axes_[axis++].size)
      position[axis] = rest % axes_[axis].size;
    const size_t columns = std::min(tile_columns_, axes_[0].size - position[0]);
    const size_t rows = std::min(tile_rows_, axes_[1].size - position[1]);
    const size_t count = rows * columns;

    for (size_t index = 0; index < operands.size(); ++index) {
      const auto* from = static_cast<const std::byte*>(operands[index].data);
#pragma GCC unroll 1
      for (size_t axis = 0; axis < axis_count_; ++axis)
        from += position[axis] * axes_[axis].strides[index] * widths[index];
      const bool is_usable = axes_[0].strides[index] == 1 && operands[index].dtype == loop_dtype_ &&
                             (rows == 1 || axes_[1].strides[index] == columns);
      sources[index] = is_usable ? from : tiles[index].bytes;
      if (is_usable || (filled_from[index] == from && filled_count[index] >= count)) continue;
      lay_out(index, operands[index].dtype, from, rows, columns, tiles[index].bytes);
      filled_from[index] = from;
      filled_count[index] = count;
    }

    std::byte* into = static_cast<std::byte*>(result) +
                      ((plane * axes_[1].size + position[1]) * axes_[0].size + position[0]) * result_width;
    const bool writes_result = result_dtype_ == loop_dtype_ && count % granule == 0;
    size_t next = operands.size();
    for (const ChainLink& link : chain_) {
      const void* linked[] = {sources[link.sources[0]], sources[link.sources[1]], sources[link.sources[2]]};
      std::byte* written = writes_result && &link == &chain_.back() ? into : tiles[next].bytes;
      link.loop(linked, written, round_up(count, granule));
      sources[next++] = written;
    }
    if (!writes_result) convert(loop_dtype_, tiles[next - 1].bytes, count, result_dtype_, into);
  }
}

}  // namespace firecrest
