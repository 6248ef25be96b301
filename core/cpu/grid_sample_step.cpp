#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/ops/grid_sample.h"

namespace firecrest {
namespace {

class GridSampleStep final : public Step {
 public:
  explicit GridSampleStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    sampling_ = GridSampling(call);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const IntSpan shape = call.inputs[0].shape;
    const size_t rank = shape.size() - 2;
    const size_t channels = shape[1];
    const size_t image_size = element_count(shape.subspan(2));
    const size_t positions = element_count(call.outputs[0].shape.subspan(2));
    const size_t runs = ChannelSums::runs_in(channels);
    pool_.parallel_for(
        shape[0] * runs * positions, 4 * ChannelSums::max_channels, [&](size_t item, size_t end) {
          std::array<AxisTaps, max_rank> axes;
          while (item < end) {
            const size_t sample = item / positions / runs;
            const size_t channel = item / positions % runs * ChannelSums::max_channels;
            const size_t plane = sample * channels + channel;
            ChannelSums sums(floats_of(call.inputs[0]) + plane * image_size, image_size, channels - channel);
            for (size_t position = item % positions; position < positions && item < end; ++position, ++item) {
              const float* point = floats_of(call.inputs[1]) + (sample * positions + position) * rank;
              for (size_t axis = 0; axis < rank; ++axis)
                axes[axis] = sampling_.taps(point[rank - 1 - axis], shape[2 + axis]);
              sums.fill(0);
              sums.add({axes.data(), rank});
              sums.store(1, floats_of(call.outputs[0]) + plane * positions + position, positions);
            }
          }
        });
  }

 private:
  const ThreadPool& pool_;
  GridSampling sampling_;
};

}  // namespace

StepPointer make_grid_sample_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("GridSample") || op.input(0).dtype() != DType::float32 || op.input(1).dtype() != DType::float32)
    return nullptr;
  return std::make_unique<GridSampleStep>(pool);
}

}  // namespace firecrest
