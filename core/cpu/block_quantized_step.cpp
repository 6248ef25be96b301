#include "core/base/convert.h"
#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/graph/inference.h"
#include "core/kernels/matrix_product.h"
#include "core/ops/block_quantized.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

BlockWeights pack_weights(const Operator& op) {
  Tensor parts[3];
  for (size_t part = 0; part < 3; ++part) {
    if (const Variable* input = op.optional_input(part + 1)) parts[part] = input->constant()->load();
  }
  return {blocked_columns(op.attributes(), parts[0].view(), parts[1].view(), parts[2].view()),
          static_cast<size_t>(op.attributes().integer("N")), simd::probe_byte_dot()};
}

class MatMulNBitsStep final : public Step {
 public:
  MatMulNBitsStep(const Operator& op, const ThreadPool& pool) : pool_(pool), weights_(pack_weights(op)) {}

  bool has_absorbed(size_t input) const override { return input >= 1 && input <= 3; }

  size_t reshape(const KernelCall& call) override {
    rows_ = call.outputs[0].count() / weights_.columns();
    return rows_ <= few_rows ? rows_ * weights_.prepared_size() * sizeof(float) : 0;
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const float* a = floats_of(call.inputs[0]);
    const float* bias = floats_of(call.inputs[5]);
    float* y = floats_of(call.outputs[0]);
    const size_t depth = weights_.depth();
    const size_t columns = weights_.columns();
    const size_t panels = (columns + panel_columns - 1) / panel_columns;
    const size_t bands = (rows_ + band_rows - 1) / band_rows;
    const auto prepared = [&](size_t row) {
      return reinterpret_cast<float*>(scratch) + row * weights_.prepared_size();
    };
    bool takes_rows_singly = rows_ <= few_rows;
    for (size_t row = 0; row < rows_ && takes_rows_singly; ++row)
      takes_rows_singly = weights_.prepare_row(a + row * depth, prepared(row));
    pool_.parallel_for(bands * panels, (std::min(band_rows, rows_) + 2) * depth,
                       [&](size_t begin, size_t end) {
                         for (size_t item = begin; item < end; ++item) {
                           const size_t column = item % panels * panel_columns;
                           if (takes_rows_singly) {
                             for (size_t row = 0; row < rows_; ++row)
                               weights_.multiply_row(prepared(row), bias, column, y + row * columns);
                           } else {
                             const size_t row = item / panels * band_rows;
                             weights_.multiply_rows(a + row * depth, std::min(band_rows, rows_ - row), bias,
                                                    column, y + row * columns);
                           }
                         }
                       });
  }

 private:
  /// From here on, dequantising the weights once for all rows is faster.
  static constexpr size_t few_rows = simd::has_byte_dot ? 5 : 3;
  /// Enough to repay dequantising each panel, and few enough to stay in the cache from one to the next.
  static constexpr size_t band_rows = 128;

  const ThreadPool& pool_;
  BlockWeights weights_;
  size_t rows_ = 0;
};

/// Gathers along the first axis from a table that is quantised along its last.
class GatherRowsStep final : public Step {
 public:
  explicit GatherRowsStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override { return call.inputs[1].count() * sizeof(int64_t); }

  void run(const KernelCall& call, std::byte* scratch) override {
    const BlockedRows table = blocked_table(call);
    const std::span indices(reinterpret_cast<int64_t*>(scratch), call.inputs[1].count());
    widen<int64_t>(call.inputs[1].dtype, call.inputs[1].data, indices);
    const int64_t size = call.inputs[0].shape[0];
    const size_t rows = call.outputs[0].count() / table.length;
    const size_t rows_per_index = rows / indices.size();
    pool_.parallel_for(rows, 4 * table.length, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        float* into = floats_of(call.outputs[0]) + row * table.length;
        const int64_t index = indices[row / rows_per_index];
        if (index < -size || index >= size) {
          std::fill_n(into, table.length, 0.0F);
        } else {
          dequantize_row(table, (index + size) % size * rows_per_index + row % rows_per_index, into);
        }
      }
    });
  }

 private:
  const ThreadPool& pool_;
};

bool has_packable_weights(const Operator& op) {
  const Variable* zero_points = op.optional_input("zero_points");
  if (zero_points &&
      (!zero_points->constant() || !(DType::uint8 | DType::float32).contains(zero_points->dtype())))
    return false;
  return op.input("B").constant() && op.input("scales").constant() && !op.optional_input("g_idx");
}

/// Inference has not seen them yet if A has no known rank, and packing relies on their sizes.
void check_weights(const Operator& op) {
  const ValueType row{DType::float32, Dims{op.attributes().integer("K")}};
  std::vector<const ValueType*> types = types_of(op.inputs().first(std::min<size_t>(op.inputs().size(), 4)));
  types[0] = &row;
  infer_outputs(op, types);
}

bool gathers_rows(const Operator& op) {
  const size_t rank = op.input("data").shape()->size();
  return rank > 1 && resolve_axis(op.attributes().integer("gather_axis"), rank) == 0 &&
         resolve_axis(op.attributes().integer("quantize_axis"), rank) == rank - 1;
}

}  // namespace

StepPointer make_block_quantized_step(const Operator& op, const ThreadPool& pool) {
  if ((!op.is(matmul_n_bits) && !op.is(gather_block_quantized)) || op.output().dtype() != DType::float32)
    return nullptr;
  if (op.is(gather_block_quantized))
    return op.output().shape() && gathers_rows(op) ? std::make_unique<GatherRowsStep>(pool) : nullptr;
  if (!has_packable_weights(op)) return nullptr;
  check_weights(op);
  return std::make_unique<MatMulNBitsStep>(op, pool);
}

}  // namespace firecrest
