#include "core/ops/block_quantized.h"

#include "core/base/convert.h"
#include "core/kernels/axis_split.h"
#include "core/ops/casts.h"
#include "core/ops/families.h"
#include "core/ops/indexing.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

using Values = std::vector<double>;

enum Input : uint8_t { scales_input = 2, zero_points_input, groups_input, bias_input };

constexpr DTypeSet scale_dtypes = DType::float32 | DType::float16 | DType::bfloat16;

int64_t checked_bits(const Attributes& attributes) {
  const int64_t bits = attributes.integer("bits");
  if (bits != 2 && bits != 4 && bits != 8) reject({"bits must be 2, 4 or 8, not ", bits, "."});
  return bits;
}

int64_t checked_block_size(const Attributes& attributes) {
  const int64_t size = attributes.integer("block_size");
  if (size <= 0 || size > 1 << 24 || size % 16 != 0)
    reject({"block_size must be a positive multiple of 16, not ", size, "."});
  return size;
}

/// Exporters write these operands flat or shaped.
void require_count(const Inference& in, size_t input, Dim count) {
  if (!in.has(input) || !never_equal(product(in.shape(input)), count)) return;
  reject({in.def().inputs[input].name, " must have ", count.to_string(), " elements, but has shape ",
          to_string(in.shape(input)), "."});
}

void infer_matmul(Inference& in) {
  const Attributes& attributes = in.attributes();
  const int64_t bits = checked_bits(attributes);
  const int64_t block_size = checked_block_size(attributes);
  const int64_t depth = attributes.integer("K");
  const int64_t columns = attributes.integer("N");
  byte_size(DType::uint2, Ints{depth, columns});  // Refuses sizes with which the arithmetic below would wrap.
  if (attributes.flag("weight_prepacked")) reject({"weight_prepacked must be 0: its layouts are for CUDA."});
  const Dim blocks = ceil_div(depth, block_size);
  Dims shape = in.shape(0);
  unify(shape.back(), depth, "K and the last size of A");
  require_count(in, 1, blocks * columns * (block_size * bits / 8));
  require_count(in, scales_input, blocks * columns);
  const bool are_packed = in.has(zero_points_input) && in.dtype(zero_points_input) == DType::uint8;
  require_count(in, zero_points_input, (are_packed ? ceil_div(blocks * bits, 8) : blocks) * columns);
  if (in.has(groups_input) && in.shape(groups_input)[0] != blocks * block_size)
    require_count(in, groups_input, depth);
  require_count(in, bias_input, columns);
  shape.back() = columns;
  in.set_shape(std::move(shape));
}

Tensor as_float32(const TensorView& tensor) {
  Tensor copy(DType::float32, {tensor.shape.begin(), tensor.shape.end()});
  cast_tensor(tensor, copy.view());
  return copy;
}

void matmul(const KernelCall& call) {
  const Tensor scales = as_float32(call.inputs[scales_input]);
  const TensorView& zero_points = call.inputs[zero_points_input];
  const bool are_real = scale_dtypes.contains(zero_points.dtype);
  const Tensor real_zero_points = are_real ? as_float32(zero_points) : Tensor();
  const BlockedRows weights = blocked_columns(call.attributes, call.inputs[1], scales.view(),
                                              are_real ? real_zero_points.view() : zero_points);
  const Values a = read_as<double>(call.inputs[0]);
  const Ints groups =
      call.inputs[groups_input].present() ? read_as<int64_t>(call.inputs[groups_input]) : Ints();
  const size_t columns = call.outputs[0].shape.back();
  const Values bias =
      call.inputs[bias_input].present() ? read_as<double>(call.inputs[bias_input]) : Values(columns);
  Values y(call.outputs[0].count());
  Values column_weights(weights.length);
  for (size_t column = 0; column < columns; ++column) {
    for (size_t k = 0; k < weights.length; ++k) {
      const size_t block =
          groups.empty() ? k / weights.block_size : resolve_index(groups[k], weights.blocks());
      const double value = weights.values[column * weights.value_stride + k];
      column_weights[k] = (value - weights.zero_point(column, block)) * weights.scale(column, block);
    }
    for (size_t row = 0; row < y.size() / columns; ++row) {
      double sum = bias[column];
      for (size_t k = 0; k < weights.length; ++k) sum += a[row * weights.length + k] * column_weights[k];
      y[row * columns + column] = sum;
    }
  }
  write_from(y, call.outputs[0]);
}

/// A uint8 may hold several values, which lie along the last axis.
int64_t values_per_element(DType dtype, const Attributes& attributes) {
  return dtype == DType::uint8 ? 8 / checked_bits(attributes) : 1;
}

void infer_gather(Inference& in) {
  const Attributes& attributes = in.attributes();
  Dims shape = in.shape(0);
  const size_t gathered = resolve_axis(attributes.integer("gather_axis"), shape.size());
  const size_t quantized = resolve_axis(attributes.integer("quantize_axis"), shape.size());
  const int64_t packing = values_per_element(in.dtype(0), attributes);
  if (packing > 1 && quantized != shape.size() - 1)
    reject({"quantize_axis must be the last axis where a uint8 holds several values, not ", quantized, "."});
  shape.back() = shape.back() * packing;
  Dims blocks = shape;
  blocks[quantized] = ceil_div(shape[quantized], checked_block_size(attributes));
  require_shape("scales", in.shape(scales_input), blocks);
  blocks.back() = ceil_div(blocks.back(), packing);
  if (in.has(zero_points_input)) require_shape("zero_points", in.shape(zero_points_input), blocks);
  shape.insert(shape.erase(shape.begin() + gathered), in.shape(1).begin(), in.shape(1).end());
  in.set_shape(std::move(shape));
}

void gather(const KernelCall& call) {
  const BlockedRows table = blocked_table(call);
  Ints shape(call.inputs[0].shape.begin(), call.inputs[0].shape.end());
  shape.back() = table.length;
  const auto split_at = [&](std::string_view attribute) {
    const size_t axis = resolve_axis(call.attributes.integer(attribute), shape.size());
    return AxisSplit::of(shape, axis, axis + 1);
  };
  const AxisSplit gathered = split_at("gather_axis");
  const AxisSplit quantized = split_at("quantize_axis");
  const size_t blocks = (quantized.length + table.block_size - 1) / table.block_size;
  const size_t scale_stride = call.inputs[scales_input].shape.back();
  const Ints indices = read_as<int64_t>(call.inputs[1]);
  const Values scales = read_as<double>(call.inputs[scales_input]);
  const int64_t size = gathered.length;
  Values y(call.outputs[0].count());
  for (size_t i = 0; i < y.size(); ++i) {
    const size_t slice = i / gathered.inner;
    const int64_t index = indices[slice % indices.size()];
    if (index < -size || index >= size) continue;
    const size_t at =
        (slice / indices.size() * size + resolve_index(index, size)) * gathered.inner + i % gathered.inner;
    const size_t line = at / quantized.inner;
    const size_t scale =
        (line / quantized.length * blocks + line % quantized.length / table.block_size) * quantized.inner +
        at % quantized.inner;
    const double zero_point = table.zero_point(scale / scale_stride, scale % scale_stride);
    y[i] = (table.values[at] - zero_point) * scales[scale];
  }
  write_from(y, call.outputs[0]);
}

}  // namespace

BlockedRows blocked_columns(const Attributes& attributes, const TensorView& weights, const TensorView& scales,
                            const TensorView& zero_points) {
  const size_t bits = attributes.integer("bits");
  BlockedRows rows;
  rows.length = attributes.integer("K");
  rows.block_size = attributes.integer("block_size");
  rows.values = {weights.data, bits};
  rows.value_stride = rows.blocks() * rows.block_size;
  rows.scales = static_cast<const float*>(scales.data);
  if (zero_points.dtype == DType::float32)
    rows.real_zero_points = static_cast<const float*>(zero_points.data);
  if (zero_points.dtype == DType::uint8) rows.zero_points = {zero_points.data, bits};
  rows.zero_point_stride = (rows.blocks() * bits + 7) / 8 * 8 / bits;
  rows.usual_zero_point = static_cast<float>(1 << (bits - 1));
  return rows;
}

BlockedRows blocked_table(const KernelCall& call) {
  const TensorView& data = call.inputs[0];
  const TensorView& zero_points = call.inputs[zero_points_input];
  const size_t packing = values_per_element(data.dtype, call.attributes);
  const size_t bits = bits_of(data.dtype) / packing;
  BlockedRows rows;
  rows.length = rows.value_stride = data.shape.back() * packing;
  rows.block_size = call.attributes.integer("block_size");
  rows.values = {data.data, bits, data.dtype == DType::int4};
  rows.scales = static_cast<const float*>(call.inputs[scales_input].data);
  if (zero_points.present()) {
    rows.zero_points = {zero_points.data, bits, rows.values.is_signed};
    rows.zero_point_stride = zero_points.shape.back() * packing;
  }
  if (data.dtype == DType::uint8) rows.usual_zero_point = static_cast<float>(1 << (bits - 1));
  return rows;
}

void define_block_quantized(OpDefs& ops) {
  ops.emplace_back(matmul_n_bits, "A times weights of 2, 4 or 8 bits that are scaled in blocks, plus a bias.")
      .input("A", scale_dtypes)
      .rank(1, max_rank)
      .input("B", DType::uint8)
      .input("scales", Like{"A"})
      .input("zero_points", scale_dtypes | DType::uint8)
      .optional()
      .input("g_idx", DType::int32)
      .optional()
      .rank(1)
      .input("bias", Like{"A"})
      .optional()
      .output("Y", Like{"A"})
      .required_attribute("K", AttributeKind::integer)
      .required_attribute("N", AttributeKind::integer)
      .required_attribute("block_size", AttributeKind::integer)
      .integer("bits", 4)
      .integer("accuracy_level", 0)
      .integer("weight_prepacked", 0)
      .infer(infer_matmul)
      .reference(matmul);

  ops.emplace_back(gather_block_quantized,
                   "Gather from a table that is quantised in blocks. An index out of range gives zeros.")
      .input("data", DType::int4 | DType::uint4 | DType::uint8)
      .rank(1, max_rank)
      .input("indices", dtypes::indices)
      .input("scales", scale_dtypes)
      .input("zero_points", Like{"data"})
      .optional()
      .output("output", Like{"scales"})
      .integer("bits", 4)
      .integer("block_size", 128)
      .integer("gather_axis", 0)
      .integer("quantize_axis", 1)
      .infer(infer_gather)
      .reference(gather);
}

}  // namespace firecrest
