#include <optional>

#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/cpu/xnn_operator.h"
#include "core/kernels/image_window.h"
#include "core/ops/window.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// Each [rows, columns] matrix of `from`, transposed.
Tensor transpose_matrices(const Tensor& from, size_t rows, size_t columns) {
  if (rows == 1 || columns == 1) return from;
  Tensor transposed(DType::float32, from.shape());
  const std::span<const float> source = from.elements<float>();
  float* into = floats_of(transposed.view());
  for (size_t start = 0; start < source.size(); start += rows * columns) {
    for (size_t column = 0; column < columns; ++column) {
      for (size_t row = 0; row < rows; ++row) *into++ = source[start + row * columns + column];
    }
  }
  return transposed;
}

/// What surrounds the product, whichever kernel computes that.
class ConvolutionStep : public Step {
 public:
  ConvolutionStep(const Operator& op, const ThreadPool& pool) : pool_(pool), clamp_(clamp_of(op)) {}

  bool has_absorbed(size_t input) const final { return input == weights_input; }

  size_t reshape(const KernelCall& call) final {
    const IntSpan x = call.inputs[0].shape;
    if (element_count(x) == 0) return 0;
    const Window axes =
        resolve_window(call.attributes, x.subspan(1, 2), call.inputs[weights_input].shape.subspan(2));
    window_ = {axes[0], axes[1], static_cast<size_t>(x[3])};
    batch_ = x[0];
    return prepare();
  }

  void run(const KernelCall& call, std::byte* scratch) final {
    const TensorView& y = call.outputs[0];
    const float* bias = floats_of(call.inputs[bias_input]);
    if (call.inputs[0].count() == 0) {
      fill_with_bias(y.elements<float>(), bias, y.shape.back());
    } else {
      convolve(floats_of(call.inputs[0]), bias, floats_of(y), scratch);
    }
    finish_product(pool_, y, floats_of(call.inputs[residual_input]), clamp_);
  }

 protected:
  /// Returns the scratch bytes. Neither of these two is called on an empty input.
  virtual size_t prepare() = 0;
  virtual void convolve(const float* x, const float* bias, float* y, std::byte* scratch) = 0;

  const ThreadPool& pool() const { return pool_; }
  const ImageWindow& window() const { return window_; }
  size_t batch() const { return batch_; }

 private:
  const ThreadPool& pool_;
  Clamp clamp_;
  ImageWindow window_;
  size_t batch_ = 0;
};

/// One filter to a channel, on our own kernel.
class DepthwiseStep final : public ConvolutionStep {
 public:
  DepthwiseStep(const Operator& op, const ThreadPool& pool) : ConvolutionStep(op, pool) {
    const Tensor weights = op.input(weights_input).constant()->load();
    weights_ = transpose_matrices(weights, weights.shape()[0], weights.shape()[2] * weights.shape()[3]);
  }

 private:
  size_t prepare() override { return 0; }

  void convolve(const float* x, const float* bias, float* y, std::byte* /*scratch*/) override {
    const float* weights = floats_of(weights_.view());
    pool().parallel_for(batch() * window().rows.output, window().row_cost(), [&](size_t begin, size_t end) {
      convolve_depthwise_rows(window(), x, weights, bias, y, begin, end);
    });
  }

  Tensor weights_;
};

class XnnConvolutionStep final : public ConvolutionStep {
 public:
  XnnConvolutionStep(const Operator& op, const ThreadPool& pool) : ConvolutionStep(op, pool) {
    const Constant& weights = *op.input(weights_input).constant();
    if (weights.count() == 0) return;
    const Dims& x = *op.input(0).shape();
    const Dims kernel = to_dims(IntSpan(weights.shape()).subspan(2));
    // XNNPACK fixes the padding as it packs. Its own SAME mode has no SAME_LOWER, and wraps around where the
    // stride exceeds the kernel; so where the padding depends on the image, the image is padded first.
    const std::optional<Ints> pads =
        fixed_padding(op.attributes(), image_of(x, AxisOrder::channels_last), kernel);
    pads_first_ = !pads;
    pack(op, weights, pads.value_or(Ints(4)));
  }

 private:
  void pack(const Operator& op, const Constant& weights, const Ints& pads) {
    const auto pair_of = [&](std::string_view name) {
      return op.attributes().has(name) && !op.attributes().ints(name).empty() ? op.attributes().ints(name)
                                                                              : Ints{1, 1};
    };
    const Ints strides = pair_of("strides");
    const Ints dilations = pair_of("dilations");
    const Ints& shape = weights.shape();
    const size_t groups = op.attributes().integer("group");
    const size_t filters = shape[0] / groups;
    const size_t channels = shape[1];
    const size_t taps = shape[2] * shape[3];
    check_xnn_weights(groups, filters, taps, channels);
    const Tensor channels_last = transpose_matrices(weights.load(), channels, taps);
    const Tensor bias = load_bias(op);
    convolution_.emplace([&](xnn_operator_t* created) {
      return xnn_create_convolution2d_nhwc_f32(pads[0], pads[3], pads[2], pads[1], shape[2], shape[3],
                                               strides[0], strides[1], dilations[0], dilations[1], groups,
                                               channels, filters, groups * channels, groups * filters,
                                               floats_of(channels_last.view()), floats_of(bias.view()),
                                               -INFINITY, INFINITY, 0, nullptr, nullptr, created);
    });
  }

  size_t prepare() override {
    const auto& [rows, columns, channels] = window();
    // A pointer for each tap of each pixel, with the pixels rounded up to a whole tile.
    check_xnn_table((rows.output * columns.output + 8.0) * rows.kernel * columns.kernel * sizeof(void*),
                    "table of a convolution's taps");
    const int64_t height = pads_first_ ? rows.padded_input() : rows.input;
    const int64_t width = pads_first_ ? columns.padded_input() : columns.input;
    const Ints padded_shape = {static_cast<int64_t>(batch()), height, width, static_cast<int64_t>(channels)};
    const size_t padded_bytes = pads_first_ ? byte_size(DType::float32, padded_shape) + Buffer::padding : 0;
    workspace_offset_ = (padded_bytes + Buffer::alignment - 1) / Buffer::alignment * Buffer::alignment;

    size_t workspace_bytes = 0;
    size_t workspace_alignment = 0;
    check_xnn(
        xnn_reshape_convolution2d_nhwc_f32(convolution_->get(), batch(), height, width, &workspace_bytes,
                                           &workspace_alignment, nullptr, nullptr, pool().handle()),
        "take the image's shape");
    return workspace_offset_ + workspace_bytes;
  }

  void convolve(const float* x, const float* /*bias*/, float* y, std::byte* scratch) override {
    if (pads_first_) {
      auto* padded = reinterpret_cast<float*>(scratch);
      pool().parallel_for(batch() * window().rows.padded_input(),
                          window().columns.padded_input() * window().channels,
                          [&](size_t begin, size_t end) { pad_image_rows(window(), x, padded, begin, end); });
      x = padded;
    }
    // This only records the pointers: the table of taps is kept, and read with an offset.
    check_xnn(xnn_setup_convolution2d_nhwc_f32(convolution_->get(), scratch + workspace_offset_, x, y),
              "take the operands");
    convolution_->run(pool());
  }

  /// Absent for empty weights, with which the input or the result is empty too.
  std::optional<XnnOperator> convolution_;
  bool pads_first_ = false;
  size_t workspace_offset_ = 0;
};

/// XNNPACK's depthwise kernels end at 25 taps, past which it goes one channel at a time. Its kernel for a
/// single tap always clamps, and so loses NaN.
bool needs_own_depthwise_kernel(const Operator& op) {
  const Ints& shape = op.input(weights_input).constant()->shape();
  const int64_t taps = shape[2] * shape[3];
  return shape[1] == 1 && shape[0] == op.attributes().integer("group") && (taps == 1 || taps > 25);
}

}  // namespace

StepPointer make_convolution_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("ConvNhwc") || !has_constant_parameters(op)) return nullptr;
  // With a rank for every input, inference has checked the weights and the attributes.
  if (!op.output().shape()) return nullptr;
  if (needs_own_depthwise_kernel(op)) return std::make_unique<DepthwiseStep>(op, pool);
  return std::make_unique<XnnConvolutionStep>(op, pool);
}

}  // namespace firecrest
