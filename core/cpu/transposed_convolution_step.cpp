#include <algorithm>

#include "core/cpu/direct_product.h"
#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/patches.h"
#include "core/ops/window.h"

// A 1x1 convolution turns each pixel into its patch of the result, and the patches are added up.

namespace firecrest {
namespace {

/// The patches of this many rows are made at once, so that they are still in the cache when they are added.
int64_t rows_in_band(size_t row_bytes, int64_t rows) {
  constexpr size_t band_bytes = size_t{1} << 18;
  return std::clamp<int64_t>(band_bytes / row_bytes, 1, rows);
}

/// From [groups, channels, filters, taps] to [groups, taps, filters, channels].
Tensor as_pointwise_filters(const Tensor& weights, size_t channels) {
  const size_t filters = weights.shape()[1];
  const size_t taps = weights.shape()[2] * weights.shape()[3];
  const std::span<const float> from = weights.elements<float>();
  Tensor arranged(DType::float32, weights.shape());
  float* into = floats_of(arranged.view());
  for (size_t group = 0; group < from.size(); group += channels * filters * taps) {
    for (size_t i = 0; i < taps * filters; ++i) {
      const float* first = &from[group + i % filters * taps + i / filters];
      for (size_t channel = 0; channel < channels; ++channel) *into++ = first[channel * filters * taps];
    }
  }
  return arranged;
}

PackedFilters pack_pointwise(const Constant& weights, size_t groups) {
  const size_t channels = weights.shape()[0] / groups;
  const size_t patch = element_count(IntSpan(weights.shape()).subspan(1));
  const Tensor filters = as_pointwise_filters(weights.load(), channels);
  return {floats_of(filters.view()), {groups, patch, channels}, {1, channels}};
}

class TransposedConvolutionStep final : public Step {
 public:
  TransposedConvolutionStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool),
        clamp_(clamp_of(op)),
        groups_(op.attributes().integer("group")),
        filters_(pack_pointwise(*op.input(weights_input).constant(), groups_)) {}

  bool has_absorbed(size_t input) const override { return input == weights_input; }

  size_t reshape(const KernelCall& call) override {
    const IntSpan x = call.inputs[0].shape;
    const IntSpan w = call.inputs[weights_input].shape;
    const Window axes = resolve_transposed_window(call.attributes, x.subspan(1, 2), w.subspan(2));
    patches_ = {axes[0], axes[1], groups_, static_cast<size_t>(w[1])};
    if (element_count(x) == 0) return 0;
    const size_t row_bytes = byte_size(DType::float32, Ints{x[2], call.outputs[0].shape[3], w[2], w[3]});
    band_rows_ = rows_in_band(row_bytes, x[1]);
    return band_rows_ * row_bytes;
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const TensorView& x = call.inputs[0];
    const TensorView& y = call.outputs[0];
    const size_t filters = y.shape[3];
    pool_.parallel_for(y.count() / filters, filters, [&](size_t begin, size_t end) {
      fill_with_bias({floats_of(y) + begin * filters, (end - begin) * filters},
                     floats_of(call.inputs[bias_input]), filters);
    });
    for (int64_t image = 0; image < x.shape[0] && x.count() > 0; ++image) {
      for (int64_t row = 0; row < x.shape[1]; row += band_rows_) {
        patches_.row_begin = row;
        patches_.row_end = std::min(row + band_rows_, x.shape[1]);
        make_patches(floats_of(x) + (image * x.shape[1] + row) * x.shape[2] * x.shape[3],
                     reinterpret_cast<float*>(scratch));
        add_patches_to(floats_of(y) + image * y.shape[1] * patches_.result_row_size());
      }
    }
    const float* residual = floats_of(call.inputs[residual_input]);
    if (!residual && clamp_.is_identity()) return;
    pool_.parallel_for(y.count(), 1, [&](size_t begin, size_t end) {
      add_and_clamp({floats_of(y) + begin, end - begin}, residual ? residual + begin : nullptr, clamp_);
    });
  }

 private:
  void make_patches(const float* x, float* into) {
    const size_t pixels = (patches_.row_end - patches_.row_begin) * patches_.columns.output;
    DirectProduct::of_rows(filters_, pixels, pool_).run(x, {into, groups_ * patches_.group_size()}, nullptr);
    patches_.values = into;
  }

  void add_patches_to(float* y) const {
    const WindowAxis& rows = patches_.rows;
    const int64_t first = std::max<int64_t>(rows.source(patches_.row_begin, 0), 0);
    const int64_t last = std::min(rows.source(patches_.row_end - 1, rows.kernel - 1), rows.input - 1);
    if (first > last) return;
    pool_.parallel_for(last - first + 1, patches_.row_size() / rows.stride, [&](size_t begin, size_t end) {
      add_patches(patches_, y, first + begin, first + end);
    });
  }

  const ThreadPool& pool_;
  Clamp clamp_;
  size_t groups_;
  PackedFilters filters_;
  Patches patches_;
  int64_t band_rows_ = 1;
};

}  // namespace

StepPointer make_transposed_convolution_step(const Operator& op, const ThreadPool& pool) {
  // With a rank for every input, inference has checked the weights and the attributes.
  if (!op.is("ConvTransposeNhwc") || !op.input(weights_input).constant() || !op.output().shape())
    return nullptr;
  if (op.input(weights_input).constant()->count() == 0) return nullptr;
  return std::make_unique<TransposedConvolutionStep>(op, pool);
}

}  // namespace firecrest
