// Convolutions and pools that stay channels-first: those with three or more spatial axes or an unknown rank,
// with weights that a run computes, or that give the indices of maxima.

#include <algorithm>

#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/matrix_product.h"
#include "core/kernels/tap_band.h"
#include "core/ops/window.h"

namespace firecrest {
namespace {

/// Works through the positions of the window in bands, whose tables and patches stay in the cache.
class PlanarWindowStep : public Step {
 public:
  explicit PlanarWindowStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) final {
    window_ = window_of(call);
    taps_ = positions_ = image_size_ = 1;
    for (const WindowAxis& axis : window_) {
      taps_ *= axis.kernel;
      positions_ *= axis.output;
      image_size_ *= axis.input;
    }
    constexpr int64_t band_elements = 1 << 17;
    constexpr int64_t narrowest_band = 4 * panel_columns;
    const int64_t rows = taps_ + scratch_rows(call);
    band_size_ =
        std::min(std::max(band_elements / rows / narrowest_band, int64_t{1}) * narrowest_band, positions_);
    return byte_size(DType::float32, Ints{rows, band_size_});
  }

  void run(const KernelCall& call, std::byte* scratch) final {
    begin(call);
    auto* offsets = reinterpret_cast<int32_t*>(scratch);
    for (int64_t first = 0; first < positions_; first += band_size_) {
      const TapBand band{static_cast<size_t>(taps_), static_cast<size_t>(first),
                         static_cast<size_t>(std::min(band_size_, positions_ - first)), offsets};
      band.locate(window_);
      run_band(call, band, reinterpret_cast<float*>(offsets + taps_ * band_size_));
    }
  }

 protected:
  virtual Window window_of(const KernelCall& call) const = 0;
  /// The floats that `run_band` needs for each position.
  virtual int64_t scratch_rows(const KernelCall& /*call*/) const { return 0; }
  virtual void begin(const KernelCall& /*call*/) const {}
  virtual void run_band(const KernelCall& call, const TapBand& band, float* scratch) const = 0;

  void multiply(const MatrixProduct& product, const float* a, const float* b, float* result) const {
    const size_t panels = (product.columns + panel_columns - 1) / panel_columns;
    pool_.parallel_for(panels, product.rows * product.depth, [&](size_t begin, size_t end) {
      for (size_t panel = begin; panel < end; ++panel)
        multiply_panel(product, a, b, result, panel * panel_columns, 0, product.rows);
    });
  }

  /// Calls `visit(plane)` for each of `count` planes.
  template <typename Visit>
  void for_planes(size_t count, const TapBand& band, const Visit& visit) const {
    pool_.parallel_for(count, band.taps * band.size, [&](size_t begin, size_t end) {
      for (size_t plane = begin; plane < end; ++plane) visit(plane);
    });
  }

  size_t taps() const { return taps_; }
  size_t positions() const { return positions_; }
  size_t image_size() const { return image_size_; }

 private:
  const ThreadPool& pool_;
  Window window_;
  int64_t taps_ = 0;
  int64_t positions_ = 0;
  int64_t image_size_ = 0;
  int64_t band_size_ = 0;
};

/// The sizes of one group of a convolution.
struct Group {
  explicit Group(const KernelCall& call)
      : count(call.attributes.integer("group")),
        in_batch(call.inputs[0].shape[0] * count),
        channels(call.inputs[0].shape[1] / count),
        filters(call.outputs[0].shape[1] / count) {}

  size_t count;
  size_t in_batch;
  size_t channels;
  size_t filters;
};

float bias_of(const KernelCall& call, size_t plane) {
  const float* bias = floats_of(call.inputs[bias_input]);
  return bias ? bias[plane % call.outputs[0].shape[1]] : 0;
}

class PlanarConvolutionStep final : public PlanarWindowStep {
  using PlanarWindowStep::PlanarWindowStep;

  Window window_of(const KernelCall& call) const override {
    return resolve_window(call.attributes, call.inputs[0].shape.subspan(2),
                          call.inputs[weights_input].shape.subspan(2));
  }

  int64_t scratch_rows(const KernelCall& call) const override {
    const Group group(call);
    return group.channels * taps() + group.filters;
  }

  void run_band(const KernelCall& call, const TapBand& band, float* patches) const override {
    const Group group(call);
    const size_t depth = group.channels * taps();
    float* sums = patches + depth * band.size;
    for (size_t index = 0; index < group.in_batch; ++index) {
      const float* x = floats_of(call.inputs[0]) + index * group.channels * image_size();
      for_planes(group.channels, band, [&](size_t channel) {
        band.gather(x + channel * image_size(), patches + channel * taps() * band.size);
      });
      multiply({group.filters, depth, band.size, {depth}, {band.size}},
               floats_of(call.inputs[weights_input]) + index % group.count * group.filters * depth, patches,
               sums);
      for (size_t filter = 0; filter < group.filters; ++filter) {
        const size_t plane = index * group.filters + filter;
        const float bias = bias_of(call, plane);
        std::transform(sums + filter * band.size, sums + (filter + 1) * band.size,
                       floats_of(call.outputs[0]) + plane * positions() + band.first_position,
                       [=](float sum) { return sum + bias; });
      }
    }
  }
};

/// The window leads from the result to the input, so `image_size` is the result's.
class PlanarTransposedStep final : public PlanarWindowStep {
  using PlanarWindowStep::PlanarWindowStep;

  Window window_of(const KernelCall& call) const override {
    return resolve_transposed_window(call.attributes, call.inputs[0].shape.subspan(2),
                                     call.inputs[weights_input].shape.subspan(2));
  }

  int64_t scratch_rows(const KernelCall& call) const override { return Group(call).filters * taps(); }

  void begin(const KernelCall& call) const override {
    for (size_t plane = 0; plane < call.outputs[0].count() / image_size(); ++plane)
      std::fill_n(floats_of(call.outputs[0]) + plane * image_size(), image_size(), bias_of(call, plane));
  }

  void run_band(const KernelCall& call, const TapBand& band, float* patches) const override {
    const Group group(call);
    const size_t rows = group.filters * taps();
    for (size_t index = 0; index < group.in_batch; ++index) {
      multiply({rows, group.channels, band.size, {1, rows}, {positions()}},
               floats_of(call.inputs[weights_input]) + index % group.count * group.channels * rows,
               floats_of(call.inputs[0]) + index * group.channels * positions() + band.first_position,
               patches);
      float* y = floats_of(call.outputs[0]) + index * group.filters * image_size();
      for_planes(group.filters, band, [&](size_t filter) {
        band.scatter_add(patches + filter * taps() * band.size, y + filter * image_size());
      });
    }
  }
};

class PlanarPoolingStep final : public PlanarWindowStep {
  using PlanarWindowStep::PlanarWindowStep;

  Window window_of(const KernelCall& call) const override {
    return resolve_window(call.attributes, call.inputs[0].shape.subspan(2),
                          call.attributes.ints("kernel_shape"));
  }

  void run_band(const KernelCall& call, const TapBand& band, float* /*scratch*/) const override {
    const bool is_max = call.def.name == "MaxPool";
    const bool counts_padding = !is_max && call.attributes.flag("count_include_pad");
    auto* indices = is_max ? static_cast<int64_t*>(call.outputs[1].data) : nullptr;
    for_planes(element_count(call.inputs[0].shape.first(2)), band, [&](size_t plane) {
      const float* image = floats_of(call.inputs[0]) + plane * image_size();
      const size_t first = plane * positions() + band.first_position;
      float* y = floats_of(call.outputs[0]) + first;
      if (!is_max) return band.take_means(image, counts_padding, y);
      band.take_maxima(image, y, indices ? indices + first : nullptr, plane * image_size());
    });
  }
};

}  // namespace

StepPointer make_planar_window_step(const Operator& op, const ThreadPool& pool) {
  if (op.inputs().empty() || !op.inputs()[0] || op.input(0).dtype() != DType::float32) return nullptr;
  if (op.is("Conv")) return std::make_unique<PlanarConvolutionStep>(pool);
  if (op.is("ConvTranspose")) return std::make_unique<PlanarTransposedStep>(pool);
  const bool is_row_major_max =
      op.is("MaxPool") && (op.outputs().size() == 1 || !op.attributes().flag("storage_order"));
  return is_row_major_max || op.is("AveragePool") ? std::make_unique<PlanarPoolingStep>(pool) : nullptr;
}

}  // namespace firecrest
