#include "core/cpu/direct_product.h"
#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/ops/matmuls.h"

namespace firecrest {
namespace {

PackedFilters pack_matrix(const Operator& op) {
  const Tensor weights = op.input(weights_input).constant()->load();
  const size_t height = weights.shape()[0];
  const size_t width = weights.shape()[1];
  if (op.attributes().flag("transposed")) return {floats_of(weights.view()), {1, height, width}, {1, width}};
  return {floats_of(weights.view()), {1, width, height}, {width, 1}};
}

class LinearStep final : public Step {
 public:
  LinearStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool), clamp_(clamp_of(op)), weights_(pack_matrix(op)) {}

  bool has_absorbed(size_t input) const override { return input == weights_input; }

  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* scratch) override {
    const ProductOutput output = product_output(call, clamp_);
    DirectProduct::of_rows(weights_, call.outputs[0].count() / output.stride, pool_)
        .run(floats_of(call.inputs[0]), output, scratch);
  }

 private:
  const ThreadPool& pool_;
  Clamp clamp_;
  PackedFilters weights_;
};

/// Operands that are known only at run time. Our kernel needs no scratch and no second pass to pack them.
class MatMulStep : public Step {
 public:
  explicit MatMulStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    batch_ = matrices_of(call);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    // Enough rows to repay the copy of each panel, and few enough to stay in the cache from one to the next.
    constexpr size_t band_rows = 128;
    const MatrixProduct& product = batch_.product;
    const size_t panels = (product.columns + panel_columns - 1) / panel_columns;
    const size_t bands = (product.rows + band_rows - 1) / band_rows;
    const size_t cost = std::min(band_rows, product.rows) * (product.depth + panel_columns);
    pool_.parallel_for(batch_.size() * bands * panels, cost, [&](size_t begin, size_t end) {
      for (size_t item = begin; item < end; ++item) {
        const size_t matrix = item / panels / bands;
        const size_t row = item / panels % bands * band_rows;
        multiply_panel(product, floats_of(call.inputs[0]) + batch_.a_starts[matrix],
                       floats_of(call.inputs[1]) + batch_.b_starts[matrix],
                       floats_of(call.outputs[0]) + matrix * product.rows * product.columns,
                       item % panels * panel_columns, row, std::min(row + band_rows, product.rows));
      }
    });
  }

 protected:
  const ThreadPool& pool() const { return pool_; }

 private:
  const ThreadPool& pool_;
  MatrixBatch batch_;
};

class GemmStep final : public MatMulStep {
 public:
  GemmStep(const Operator& op, const ThreadPool& pool)
      : MatMulStep(pool), alpha_(op.attributes().real("alpha")), beta_(op.attributes().real("beta")) {}

  void run(const KernelCall& call, std::byte* scratch) override {
    MatMulStep::run(call, scratch);
    const float* c = beta_ == 0 ? nullptr : floats_of(call.inputs[2]);
    if (!c && alpha_ == 1) return;
    const MatrixLayout layout = c ? broadcast_layout(call.inputs[2].shape) : MatrixLayout();
    const size_t columns = call.outputs[0].shape[1];
    const std::span<float> y = call.outputs[0].elements<float>();
    pool().parallel_for(call.outputs[0].shape[0], columns, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        scale_and_add(y.subspan(row * columns, columns), alpha_, beta_,
                      c ? c + layout.offset(row, 0) : nullptr, layout.column_stride);
      }
    });
  }

 private:
  static MatrixLayout broadcast_layout(IntSpan shape) {
    const size_t columns = shape.empty() ? 1 : shape.back();
    return {shape.size() == 2 && shape[0] > 1 ? columns : 0, columns > 1};
  }

  float alpha_;
  float beta_;
};

}  // namespace

StepPointer make_matmul_step(const Operator& op, const ThreadPool& pool) {
  if (op.is("Linear")) {
    // With a rank for every input, inference has checked the bias against the weights.
    const bool is_checked = op.output().shape().has_value();
    return is_checked && op.input(weights_input).constant() ? std::make_unique<LinearStep>(op, pool)
                                                            : nullptr;
  }
  if ((!op.is("MatMul") && !op.is("Gemm")) || op.input(0).dtype() != DType::float32) return nullptr;
  if (op.is("Gemm")) return std::make_unique<GemmStep>(op, pool);
  return std::make_unique<MatMulStep>(pool);
}

}  // namespace firecrest
