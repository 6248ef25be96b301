#include "core/kernels/tiled_formula.h"

#include <algorithm>
#include <utility>

#include "core/kernels/cast.h"

namespace firecrest {
namespace {

constexpr size_t max_tile_size = 512;

/// Holds a tile of any loop dtype.
union alignas(16) Tile {
  float floats[max_tile_size];
  uint64_t wide[max_tile_size];

  std::byte* bytes() { return reinterpret_cast<std::byte*>(this); }
};

}  // namespace

TiledFormula::TiledFormula(ElementLoop loop, DType loop_dtype, std::span<const TensorView> operands,
                           const TensorView& result)
    : loop_(loop), loop_dtype_(loop_dtype), result_dtype_(result.dtype) {
  std::array<size_t, max_formula_operands> elements_inside = {1, 1, 1};
  for (size_t index = 0; index < operands.size(); ++index) operand_dtypes_[index] = operands[index].dtype;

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
  tile_size_ = std::min(axes_[0].size, max_tile_size);
  tiles_per_row_ = (axes_[0].size + tile_size_ - 1) / tile_size_;
  row_count_ = result.count() / axes_[0].size;
}

void TiledFormula::run(std::span<const void* const> operands, void* result, size_t first_tile,
                       size_t end_tile) const {
  std::array<Tile, max_formula_operands + 1> tiles;
  // Where each operand's tile was last filled from, so that a scalar is laid out just once.
  std::array<const std::byte*, max_formula_operands> filled_from{};
  std::array<size_t, max_formula_operands> widths{};
  for (size_t index = 0; index < operands.size(); ++index) widths[index] = bytes_of(operand_dtypes_[index]);
  const size_t result_width = bytes_of(result_dtype_);

  for (size_t tile = first_tile; tile < end_tile; ++tile) {
    const size_t row = tile / tiles_per_row_;
    const size_t column = (tile - row * tiles_per_row_) * tile_size_;
    const size_t count = std::min(tile_size_, axes_[0].size - column);

    std::array<size_t, max_formula_operands> offsets{};
    size_t position = column;
    for (size_t axis = 0, rest = row; axis < axis_count_; ++axis) {
      if (axis > 0) position = std::exchange(rest, rest / axes_[axis].size) % axes_[axis].size;
      for (size_t index = 0; index < offsets.size(); ++index)
        offsets[index] += position * axes_[axis].strides[index];
    }

    std::array<const void*, max_formula_operands> sources{};
    for (size_t index = 0; index < operands.size(); ++index) {
      const std::byte* from = static_cast<const std::byte*>(operands[index]) + offsets[index] * widths[index];
      const bool is_repeated = axes_[0].strides[index] == 0;
      Tile& laid_out = tiles[index];
      const bool is_usable = !is_repeated && operand_dtypes_[index] == loop_dtype_;
      sources[index] = is_usable ? from : laid_out.bytes();
      if (is_usable || std::exchange(filled_from[index], from) == from) continue;
      cast_elements(operand_dtypes_[index], from, is_repeated ? 1 : count, loop_dtype_, laid_out.bytes());
      if (!is_repeated) continue;
      if (loop_dtype_ == DType::float32) {
        std::fill_n(laid_out.floats, tile_size_, float{laid_out.floats[0]});
      } else {
        std::fill_n(laid_out.wide, tile_size_, uint64_t{laid_out.wide[0]});
      }
    }

    std::byte* into = static_cast<std::byte*>(result) + (row * axes_[0].size + column) * result_width;
    if (result_dtype_ == loop_dtype_) {
      loop_(sources.data(), into, count);
    } else {
      loop_(sources.data(), tiles.back().bytes(), count);
      cast_elements(loop_dtype_, tiles.back().bytes(), count, result_dtype_, into);
    }
  }
}

}  // namespace firecrest
