#include "core/passes/block_weights.h"

#include <algorithm>

#include "core/ops/block_quantized.h"
#include "core/passes/patterns.h"

namespace firecrest {
namespace {

/// How a matrix of the DequantizeLinear becomes rows for MatMulNBits: one for each column of the product.
struct Rearrangement {
  int64_t columns;
  /// The length of a row, with padding. Each item of the source stands for `repeats` of it.
  int64_t length;
  int64_t repeats;
  bool has_depth_first;

  /// Calls `copy(to, from)` with the flat index of each item that is not padding.
  template <typename Copy>
  void for_each(const Ints& source, Copy copy) const {
    const int64_t depth = source[has_depth_first ? 0 : 1];
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t at = 0; at < std::min(length, depth * repeats); ++at) {
        const int64_t k = repeats == 1 ? at : at / repeats;
        copy(column * length + at, has_depth_first ? k * columns + column : column * depth + k);
      }
    }
  }
};

/// Signed values are moved up by 8, which is also the usual zero point of MatMulNBits.
Constant as_unsigned_rows(const Constant& source, Rearrangement rows, Ints shape) {
  const auto fill = [source, rows](const TensorView& into) {
    const Tensor loaded = source.load();
    const BitFields fields{loaded.view().data, 4};
    const int32_t flip = source.dtype() == DType::int4 ? 8 : 0;
    const std::span<uint8_t> bytes = into.elements<uint8_t>();
    std::ranges::fill(bytes, 0);
    rows.for_each(source.shape(),
                  [&](int64_t to, int64_t from) { bytes[to / 2] |= (fields[from] ^ flip) << (to % 2 * 4); });
  };
  return {DType::uint8, std::move(shape), fill, {source}};
}

Constant as_scale_rows(const Constant& source, Rearrangement rows) {
  const auto fill = [source, rows](const TensorView& into) {
    const Tensor loaded = source.load();
    const size_t size = bytes_of(source.dtype());
    const std::byte* scales = loaded.view().bytes().data();
    std::byte* rearranged = into.bytes().data();
    rows.for_each(source.shape(), [&](int64_t to, int64_t from) {
      std::copy_n(scales + from * size, size, rearranged + to * size);
    });
  };
  return {source.dtype(), {rows.columns, rows.length}, fill, {source}};
}

bool dequantizes_blocks_of_4_bits(const Operator& op) {
  const Variable& scales = op.input(1);
  const int64_t block_size = op.attributes().integer("block_size");
  return (DType::int4 | DType::uint4).contains(op.input(0).dtype()) && op.input(0).type().has_rank(2) &&
         scales.type().has_rank(2) && scales.dtype() == op.output().dtype() && block_size > 0 &&
         block_size % 16 == 0 &&
         std::ranges::all_of(op.inputs(), [](const Variable* input) { return !input || input->constant(); });
}

// MatMul(x, DequantizeLinear(w)), perhaps with a Transpose between, where the blocks lie along the depth.
Replacement make_matmul_n_bits(const Operator& op, Builder& b) {
  if (!op.is("MatMul") || !op.input(1).type().has_rank(2)) return no_change;
  const Operator* transpose = op.input(1).producer_if("Transpose");
  const Operator* dequantize =
      (transpose ? transpose->input(0) : op.input(1)).producer_if("DequantizeLinear");
  if (!dequantize || !dequantizes_blocks_of_4_bits(*dequantize)) return no_change;
  const int64_t depth_axis = transpose ? permutation_of(*transpose)[0] : 0;
  if ((dequantize->attributes().integer("axis") + 2) % 2 != depth_axis) return no_change;

  const Constant& values = *dequantize->input(0).constant();
  const int64_t depth = values.shape()[depth_axis];
  const int64_t columns = values.shape()[1 - depth_axis];
  // ONNX Runtime, which must run what we export, takes only powers of two up to 256.
  const int64_t given_size = dequantize->attributes().integer("block_size");
  const int64_t block_size = std::min<int64_t>(given_size & -given_size, 256);
  const int64_t blocks = (depth + block_size - 1) / block_size;
  const auto rows_of = [&](int64_t length, int64_t repeats) {
    return Rearrangement{columns, length, repeats, depth_axis == 0};
  };
  std::vector<Variable*> inputs = {
      &op.input(0),
      &b.constant(
          as_unsigned_rows(values, rows_of(blocks * block_size, 1), {columns, blocks, block_size / 2})),
      &b.constant(as_scale_rows(*dequantize->input(1).constant(), rows_of(blocks, given_size / block_size)))};
  const Ints zero_points_shape = {columns, (blocks + 1) / 2};
  if (const Variable* zero_points = dequantize->optional_input(2)) {
    const Rearrangement rows = rows_of(2 * zero_points_shape[1], given_size / block_size);
    inputs.push_back(&b.constant(as_unsigned_rows(*zero_points->constant(), rows, zero_points_shape)));
  } else if (values.dtype() == DType::uint4) {
    const auto zeros = [](const TensorView& into) { std::ranges::fill(into.bytes(), std::byte{0}); };
    inputs.push_back(&b.constant(Constant(DType::uint8, zero_points_shape, zeros)));
  }
  return b.add(matmul_n_bits, std::move(inputs), {{"K", depth}, {"N", columns}, {"block_size", block_size}});
}

}  // namespace

void keep_block_weights_packed(Graph& graph, RewriteCount& count) {
  const Rule rules[] = {{"make_matmul_n_bits", make_matmul_n_bits}};
  rewrite(graph, rules, count);
}

}  // namespace firecrest
