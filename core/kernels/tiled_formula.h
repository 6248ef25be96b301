#pragma once

#include <array>
#include <span>

#include "core/base/limits.h"
#include "core/base/tensor.h"
#include "core/kernels/element_loops.h"

namespace firecrest {

inline constexpr size_t max_chain_operands = 12;
inline constexpr size_t max_chain_length = 8;

/// One formula of a chain. Its sources count the chain's operands first, and then the results of its
/// formulas.
struct ChainLink {
  ElementLoop loop = nullptr;
  std::array<uint8_t, max_formula_operands> sources{};
};

/// Runs a chain of element loops over broadcast operands, one cache-sized tile at a time. An operand that is
/// contiguous and of the loops' dtype is read where it is; any other is first laid out in a tile.
class TiledFormula {
 public:
  TiledFormula() = default;
  /// Only dtypes and shapes are taken from the views. The result must not be empty.
  TiledFormula(std::span<const ChainLink> chain, DType loop_dtype, std::span<const TensorView> operands,
               const TensorView& result);

  size_t tile_count() const { return plane_count_ * tiles_down_ * tiles_across_; }
  size_t tile_cost() const { return tile_rows_ * tile_columns_ * chain_.size(); }
  /// It reads up to three elements past the end of an operand.
  void run(std::span<const TensorView> operands, void* result, size_t first_tile, size_t end_tile) const;

 private:
  struct Axis {
    size_t size = 1;
    /// In elements, for each operand; 0 where it is broadcast.
    std::array<size_t, max_chain_operands> strides{};
  };

  void lay_out(size_t index, DType dtype, const std::byte* from, size_t rows, size_t columns,
               std::byte* into) const;

  std::span<const ChainLink> chain_;
  DType loop_dtype_ = DType::undefined;
  DType result_dtype_ = DType::undefined;
  /// Innermost first, with neighbours merged where every operand allows it.
  std::array<Axis, max_rank + 1> axes_;
  size_t axis_count_ = 1;
  /// A tile is part of a row along the first axis, or some whole rows along the second.
  size_t tile_columns_ = 0;
  size_t tile_rows_ = 0;
  size_t tiles_across_ = 0;
  size_t tiles_down_ = 0;
  size_t plane_count_ = 0;
};

}  // namespace firecrest
