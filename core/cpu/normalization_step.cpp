#include <algorithm>

#include "core/base/convert.h"
#include "core/cpu/steps.h"
#include "core/kernels/normalization.h"
#include "core/ops/element_offsets.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

size_t axis_of(const KernelCall& call) {
  return resolve_axis(call.attributes.integer("axis"), call.inputs[0].rank());
}

class SoftmaxStep final : public Step {
 public:
  SoftmaxStep(bool as_logarithm, const ThreadPool& pool) : as_logarithm_(as_logarithm), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    split_ = AxisSplit::of(call.inputs[0].shape, axis_of(call), axis_of(call) + 1);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const auto* x = static_cast<const float*>(call.inputs[0].data);
    auto* y = static_cast<float*>(call.outputs[0].data);
    constexpr size_t passes = 3;
    pool_.parallel_for(
        split_.strip_count(softmax_strip), passes * split_.strip_size(softmax_strip),
        [&](size_t begin, size_t end) { softmax_strips(as_logarithm_, split_, x, y, begin, end); });
  }

 private:
  bool as_logarithm_;
  const ThreadPool& pool_;
  AxisSplit split_;
};

/// A normalisation's scale or bias, as whole rows. One that broadcasts otherwise is spelled out in
/// scratch.
class AffineOperand {
 public:
  /// Returns the floats of scratch that `rows` needs.
  size_t reshape(const TensorView& operand, IntSpan shape, size_t axis) {
    offsets_.clear();
    stride_ = 0;
    if (!operand.present()) return 0;
    const IntSpan row_shape = shape.subspan(axis);
    const size_t outer_rank = operand.rank() - std::min(operand.rank(), row_shape.size());
    const bool rows_differ = element_count(operand.shape.first(outer_rank)) != 1;
    const IntSpan spelled_out = rows_differ ? shape : row_shape;
    if (rows_differ) stride_ = element_count(row_shape);
    if (element_count(operand.shape) != element_count(spelled_out)) {
      offsets_ = broadcast_offsets(operand.shape, spelled_out);
    }
    return offsets_.size();
  }

  RowOperand rows(const TensorView& operand, float* scratch) const {
    if (!operand.present()) return {};
    const auto* values = static_cast<const float*>(operand.data);
    for (size_t i = 0; i < offsets_.size(); ++i) scratch[i] = values[offsets_[i]];
    return {offsets_.empty() ? values : scratch, stride_};
  }

 private:
  Offsets offsets_;
  size_t stride_ = 0;
};

void write_statistic(const TensorView& output, size_t row, double value) {
  if (!output.present()) return;
  narrow<double>({&value, 1}, output.dtype,
                 static_cast<std::byte*>(output.data) + row * bytes_of(output.dtype));
}

class LayerNormalizationStep final : public Step {
 public:
  LayerNormalizationStep(const Operator& op, const ThreadPool& pool)
      : epsilon_(op.attributes().real("epsilon")), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const IntSpan shape = call.inputs[0].shape;
    split_ = AxisSplit::of(shape, axis_of(call), shape.size());
    bias_offset_ = scale_.reshape(call.inputs[1], shape, axis_of(call));
    return (bias_offset_ + bias_.reshape(call.inputs[2], shape, axis_of(call))) * sizeof(float);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const auto* x = static_cast<const float*>(call.inputs[0].data);
    auto* y = static_cast<float*>(call.outputs[0].data);
    const RowOperand scale = scale_.rows(call.inputs[1], reinterpret_cast<float*>(scratch));
    const RowOperand bias = bias_.rows(call.inputs[2], reinterpret_cast<float*>(scratch) + bias_offset_);
    const size_t length = split_.length;
    constexpr size_t passes = 3;
    pool_.parallel_for(split_.outer, passes * length, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        const RowStatistics statistics = normalize_row(length, epsilon_, x + row * length, scale.row(row),
                                                       bias.row(row), y + row * length);
        write_statistic(call.outputs[1], row, statistics.mean);
        write_statistic(call.outputs[2], row, statistics.inverse_deviation);
      }
    });
  }

 private:
  float epsilon_;
  const ThreadPool& pool_;
  AxisSplit split_;
  AffineOperand scale_;
  AffineOperand bias_;
  size_t bias_offset_ = 0;
};

class RmsNormalizationStep final : public Step {
 public:
  RmsNormalizationStep(const Operator& op, const ThreadPool& pool)
      : epsilon_(op.attributes().real("epsilon")), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const IntSpan shape = call.inputs[0].shape;
    split_ = AxisSplit::of(shape, axis_of(call), shape.size());
    return scale_.reshape(call.inputs[1], shape, axis_of(call)) * sizeof(float);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const auto* x = static_cast<const float*>(call.inputs[0].data);
    auto* y = static_cast<float*>(call.outputs[0].data);
    const RowOperand scale = scale_.rows(call.inputs[1], reinterpret_cast<float*>(scratch));
    const size_t length = split_.length;
    constexpr size_t passes = 2;
    pool_.parallel_for(split_.outer, passes * length, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row)
        divide_row_by_rms(length, epsilon_, x + row * length, scale.row(row), y + row * length);
    });
  }

 private:
  float epsilon_;
  const ThreadPool& pool_;
  AxisSplit split_;
  AffineOperand scale_;
};

class GroupNormalizationStep final : public Step {
 public:
  GroupNormalizationStep(const Operator& op, const ThreadPool& pool)
      : epsilon_(op.attributes().real("epsilon")), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const IntSpan shape = call.inputs[0].shape;
    groups_ = call.attributes.has("num_groups") ? call.attributes.integer("num_groups") : shape[1];
    split_ = AxisSplit::of(shape, 1, 2);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const auto* x = static_cast<const float*>(call.inputs[0].data);
    const auto* scale = static_cast<const float*>(call.inputs[1].data);
    const auto* bias = static_cast<const float*>(call.inputs[2].data);
    auto* y = static_cast<float*>(call.outputs[0].data);
    const size_t planes = split_.length / groups_;
    const size_t length = planes * split_.inner;
    constexpr size_t passes = 3;
    pool_.parallel_for(split_.outer * groups_, passes * length, [&](size_t begin, size_t end) {
      for (size_t group = begin; group < end; ++group) {
        const RowStatistics statistics = measure_row(length, epsilon_, x + group * length);
        for (size_t plane = group * planes; plane < (group + 1) * planes; ++plane) {
          const size_t channel = plane % split_.length;
          const size_t start = plane * split_.inner;
          normalize_plane(split_.inner, statistics, x + start, scale[channel], bias[channel], y + start);
        }
      }
    });
  }

 private:
  float epsilon_;
  const ThreadPool& pool_;
  size_t groups_ = 1;
  AxisSplit split_;
};

}  // namespace

StepPointer make_normalization_step(const Operator& op, const ThreadPool& pool) {
  const auto is_float32 = [](const Variable* input) { return !input || input->dtype() == DType::float32; };
  if (!std::ranges::all_of(op.inputs(), is_float32)) return nullptr;
  if (op.is("Softmax") || op.is("LogSoftmax"))
    return std::make_unique<SoftmaxStep>(op.is("LogSoftmax"), pool);
  if (op.is("LayerNormalization")) return std::make_unique<LayerNormalizationStep>(op, pool);
  if (op.is("RMSNormalization")) return std::make_unique<RmsNormalizationStep>(op, pool);
  if (op.is("InstanceNormalization") || op.is("GroupNormalization"))
    return std::make_unique<GroupNormalizationStep>(op, pool);
  return nullptr;
}

}  // namespace firecrest
