// Convolutions with one filter to a channel.

#include <xnnpack/dwconv.h>

#include <algorithm>
#include <optional>

#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/depthwise.h"

namespace firecrest {
namespace {

/// As a matrix with a row for each tap, which may follow a row for the bias, as XNNPACK has it.
PackedFilters pack_taps(const Operator& op, bool starts_with_bias) {
  const Tensor weights = op.input(weights_input).constant()->load();
  const size_t channels = weights.shape()[0];
  const size_t taps = weights.view().count() / channels;
  if (!starts_with_bias) return {floats_of(weights.view()), {1, channels, taps}, {1, taps}};
  const Variable* given = op.optional_input(bias_input);
  const Tensor bias = given ? given->constant()->load() : Tensor();
  std::vector<float> rows(channels * (1 + taps));
  for (size_t channel = 0; channel < channels; ++channel) {
    if (given) rows[channel * (1 + taps)] = floats_of(bias.view())[channel];
    std::copy_n(floats_of(weights.view()) + channel * taps, taps, &rows[channel * (1 + taps) + 1]);
  }
  return {rows.data(), {1, channels, 1 + taps}, {1, 1 + taps}};
}

class DepthwiseStep final : public Step {
 public:
  DepthwiseStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool), clamp_(clamp_of(op)), weights_(pack_taps(op, false)) {}

  bool has_absorbed(size_t input) const override { return input == weights_input; }

  size_t reshape(const KernelCall& call) override {
    convolution_.emplace(weights_, convolution_window(call), call.inputs[0].shape[0]);
    return pool_.scratch_bytes(convolution_->scratch_bytes());
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const ProductOutput output = product_output(call, clamp_);
    pool_.for_each(convolution_->piece_count(), convolution_->piece_cost(), scratch,
                   convolution_->scratch_bytes(), [&](size_t piece, std::byte* own) {
                     convolution_->run(floats_of(call.inputs[0]), piece, output, own);
                   });
  }

 private:
  const ThreadPool& pool_;
  Clamp clamp_;
  PackedFilters weights_;
  std::optional<DepthwiseConvolution> convolution_;
};

/// A 3x3 kernel that strides or is dilated reads each pixel too seldom to repay our kernel's copy. XNNPACK's
/// reads the image where it lies, through a pointer for each tap.
class SparseDepthwiseStep final : public Step {
 public:
  SparseDepthwiseStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool),
        clamp_(clamp_of(op)),
        weights_(pack_taps(op, true)),
        zeros_(round_up(weights_.shape().count, panel_columns)) {}

  bool has_absorbed(size_t input) const override { return input == weights_input || input == bias_input; }

  size_t reshape(const KernelCall& call) override {
    window_ = convolution_window(call);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const ProductOutput output = product_output(call, clamp_);
    const size_t width = window_.columns.output;
    pool_.parallel_for(element_count(call.outputs[0].shape.first(2)), window_.row_cost() / simd::lanes,
                       [&](size_t begin, size_t end) {
                         for (size_t line = begin; line < end; ++line) {
                           for (size_t column = 0; column < width; column += strip_pixels)
                             run_strip(floats_of(call.inputs[0]), line, column,
                                       output.at(line * width + column, 0));
                         }
                       });
  }

 private:
  static constexpr size_t side = 3;
  /// Few enough to be clamped while they are in the cache.
  static constexpr size_t strip_pixels = 16;

  void run_strip(const float* x, size_t line, size_t first_column, const ProductOutput& output) const {
    const auto& [rows, columns, channels] = window_;
    const size_t count = std::min<size_t>(strip_pixels, columns.output - first_column);
    const float* taps[strip_pixels][side][side];
    for (size_t i = 0; i < side; ++i) {
      const int64_t row = rows.source(line % rows.output, i);
      const uint64_t width = row >= 0 && row < rows.input ? columns.input : 0;
      const size_t start = (line / rows.output * rows.input + row) * columns.input;
      for (size_t pixel = 0; pixel < count; ++pixel) {
        for (size_t j = 0; j < side; ++j) {
          const uint64_t column = columns.source(first_column + pixel, j);
          taps[pixel][i][j] = column < width ? x + (start + column) * channels : zeros_.data();
        }
      }
    }
#ifdef __wasm_relaxed_simd__
    constexpr auto convolve = xnn_f32_dwconv_ukernel_9p8c__wasmrelaxedsimd_fma;
#else
    constexpr auto convolve = xnn_f32_dwconv_ukernel_9p8c__wasmsimd;
#endif
    const xnn_f32_default_params none{};
    convolve(channels, count, &taps[0][0][0], weights_.panels(0, 0, channels).data, output.result,
             sizeof taps[0], 0, 0, zeros_.data(), &none);
    // XNNPACK's own clamp would turn NaN into a number.
    if (output.residual || !clamp_.is_identity())
      add_and_clamp({output.result, count * channels}, output.residual, clamp_);
  }

  const ThreadPool& pool_;
  Clamp clamp_;
  PackedFilters weights_;
  std::vector<float> zeros_;
  ImageWindow window_;
};

bool is_sparse(const Operator& op) {
  const auto skips = [&](std::string_view name) {
    return op.attributes().has(name) &&
           std::ranges::any_of(op.attributes().ints(name), [](int64_t step) { return step > 1; });
  };
  const Ints& shape = op.input(weights_input).constant()->shape();
  const Variable* bias = op.optional_input(bias_input);
  return shape[2] == 3 && shape[3] == 3 && (skips("strides") || skips("dilations")) &&
         (!bias || bias->constant());
}

}  // namespace

StepPointer make_depthwise_step(const Operator& op, const ThreadPool& pool) {
  if (!is_packable_convolution(op)) return nullptr;
  const Ints& shape = op.input(weights_input).constant()->shape();
  if (shape[0] == 1 || shape[0] != op.attributes().integer("group") || shape[1] != 1) return nullptr;
  if (is_sparse(op)) return std::make_unique<SparseDepthwiseStep>(op, pool);
  return std::make_unique<DepthwiseStep>(op, pool);
}

}  // namespace firecrest
