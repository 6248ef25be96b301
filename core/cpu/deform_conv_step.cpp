#include <algorithm>

#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/matrix_product.h"
#include "core/ops/deformations.h"

namespace firecrest {
namespace {

/// Gathers the patches of a band of positions, and multiplies each group's by its filters.
class DeformConvStep final : public Step {
 public:
  explicit DeformConvStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    is_ = Deformation(call);
    const auto rows = static_cast<int64_t>(is_.channels) * is_.taps + is_.filters;
    return byte_size(DType::float32, Ints{rows, std::min(is_.positions, band_size)});
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    auto* patches = reinterpret_cast<float*>(scratch);
    const float* bias = floats_of(call.inputs[3]);
    for (size_t sample = 0; sample < call.inputs[0].shape[0]; ++sample) {
      for (size_t first = 0; first < is_.positions; first += band_size) {
        const size_t size = std::min(band_size, is_.positions - first);
        float* sums = patches + is_.channels * is_.taps * size;
        gather(call, sample, first, size, patches);
        multiply(floats_of(call.inputs[1]), patches, size, sums);
        for (size_t filter = 0; filter < is_.filters; ++filter) {
          float* y = floats_of(call.outputs[0]) + (sample * is_.filters + filter) * is_.positions + first;
          for (size_t i = 0; i < size; ++i) y[i] = sums[filter * size + i] + (bias ? bias[filter] : 0);
        }
      }
    }
  }

 private:
  /// Not a power of two, so that the rows of the patches do not compete for the same lines of the cache.
  static constexpr size_t band_size = 17 * panel_columns;

  /// Writes [channels, taps, size].
  void gather(const KernelCall& call, size_t sample, size_t first, size_t size, float* patches) const {
    const size_t shared = is_.channels / is_.offset_groups;
    const size_t runs = ChannelSums::runs_in(shared);
    const size_t rank = is_.window.size();
    const float* mask = floats_of(call.inputs[4]);
    const size_t cost = 4 * size * ChannelSums::max_channels;
    pool_.parallel_for(is_.offset_groups * runs * is_.taps, cost, [&](size_t begin, size_t end) {
      std::array<AxisTaps, max_rank> axes;
      for (size_t item = begin; item < end; ++item) {
        const size_t tap = item % is_.taps;
        const size_t group = item / is_.taps / runs;
        const size_t skipped = item / is_.taps % runs * ChannelSums::max_channels;
        const size_t channel = group * shared + skipped;
        const size_t field = (sample * is_.offset_groups + group) * is_.taps + tap;
        const float* offsets = floats_of(call.inputs[2]) + field * rank * is_.positions;
        ChannelSums sums(floats_of(call.inputs[0]) + (sample * is_.channels + channel) * is_.image_size,
                         is_.image_size, shared - skipped);
        for (size_t position = first; position < first + size; ++position) {
          is_.locate(tap, position, offsets + position, axes.data());
          sums.fill(0);
          sums.add({axes.data(), rank});
          sums.store(mask ? mask[field * is_.positions + position] : 1,
                     patches + (channel * is_.taps + tap) * size + position - first, is_.taps * size);
        }
      }
    });
  }

  void multiply(const float* weights, const float* patches, size_t size, float* sums) const {
    const size_t rows = is_.filters / is_.groups;
    const size_t depth = is_.channels / is_.groups * is_.taps;
    const MatrixProduct product{rows, depth, size, {depth}, {size}};
    const size_t panels = (size + panel_columns - 1) / panel_columns;
    pool_.parallel_for(is_.groups * panels, rows * depth, [&](size_t begin, size_t end) {
      for (size_t item = begin; item < end; ++item) {
        const size_t group = item / panels;
        multiply_panel(product, weights + group * rows * depth, patches + group * depth * size,
                       sums + group * rows * size, item % panels * panel_columns, 0, rows);
      }
    });
  }

  const ThreadPool& pool_;
  Deformation is_;
};

}  // namespace

StepPointer make_deform_conv_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("DeformConv") || op.input(0).dtype() != DType::float32) return nullptr;
  return std::make_unique<DeformConvStep>(pool);
}

}  // namespace firecrest
