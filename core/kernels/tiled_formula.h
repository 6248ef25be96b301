#pragma once

#include <array>
#include <span>

#include "core/base/limits.h"
#include "core/base/tensor.h"
#include "core/kernels/element_loops.h"

namespace firecrest {

/// Runs an element loop over broadcast operands, one cache-sized tile at a time. An operand that is
/// contiguous and of the loop's dtype is read where it is; any other is first laid out in a tile.
class TiledFormula {
 public:
  TiledFormula() = default;
  /// Only dtypes and shapes are taken from the views. The result must not be empty.
  TiledFormula(ElementLoop loop, DType loop_dtype, std::span<const TensorView> operands,
               const TensorView& result);

  size_t tile_count() const { return row_count_ * tiles_per_row_; }
  size_t tile_size() const { return tile_size_; }
  void run(std::span<const void* const> operands, void* result, size_t first_tile, size_t end_tile) const;

 private:
  struct Axis {
    size_t size = 1;
    /// In elements, for each operand; 0 where it is broadcast.
    std::array<size_t, max_formula_operands> strides{};
  };

  ElementLoop loop_ = nullptr;
  DType loop_dtype_ = DType::undefined;
  DType result_dtype_ = DType::undefined;
  std::array<DType, max_formula_operands> operand_dtypes_{};
  /// Innermost first, with neighbours merged where every operand allows it.
  std::array<Axis, max_rank + 1> axes_;
  size_t axis_count_ = 1;
  size_t row_count_ = 0;
  size_t tiles_per_row_ = 0;
  size_t tile_size_ = 0;
};

}  // namespace firecrest
