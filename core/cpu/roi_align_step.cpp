#include <cmath>

#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/ops/roi_pooling.h"

namespace firecrest {
namespace {

class RoiAlignStep final : public Step {
 public:
  RoiAlignStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool), averages_(op.attributes().text("mode") == "avg") {}

  size_t reshape(const KernelCall& call) override {
    return byte_size(DType::uint8, Ints{call.outputs[0].shape[0], sizeof(Roi)});
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const IntSpan y_shape = call.outputs[0].shape;
    const std::span<Roi> rois(reinterpret_cast<Roi*>(scratch), y_shape[0]);
    locate_rois(call, rois);
    const size_t channels = y_shape[1];
    const size_t bins = y_shape[2] * y_shape[3];
    const size_t image_size = element_count(call.inputs[0].shape.subspan(2));
    const size_t cost = 16 * bins * ChannelSums::max_channels;
    // All regions take their turn at one run of channels, which then stays in the cache.
    pool_.parallel_for(ChannelSums::runs_in(channels) * rois.size(), cost, [&](size_t begin, size_t end) {
      for (size_t item = begin; item < end; ++item) {
        const size_t region = item % rois.size();
        const size_t channel = item / rois.size() * ChannelSums::max_channels;
        ChannelSums sums(floats_of(call.inputs[0]) + (rois[region].image * channels + channel) * image_size,
                         image_size, channels - channel);
        float* y = floats_of(call.outputs[0]) + (region * channels + channel) * bins;
        for (size_t bin = 0; bin < bins; ++bin)
          sums.store(pool_bin(rois[region], bin / y_shape[3], bin % y_shape[3], sums), y + bin, bins);
      }
    });
  }

 private:
  /// Returns the factor that the sums still need.
  float pool_bin(const Roi& roi, size_t row, size_t column, ChannelSums& sums) const {
    const size_t samples = roi.rows.samples * roi.columns.samples;
    sums.fill(averages_ || samples == 0 ? 0 : -INFINITY);
    AxisTaps axes[2];
    for (size_t y = 0; y < roi.rows.samples; ++y) {
      axes[0] = roi.rows.taps(row, y);
      for (size_t x = 0; x < roi.columns.samples; ++x) {
        axes[1] = roi.columns.taps(column, x);
        if (averages_) {
          sums.add(axes);
        } else {
          sums.keep_largest(axes[0], axes[1]);
        }
      }
    }
    return averages_ && samples > 0 ? 1.0F / static_cast<float>(samples) : 1;
  }

  const ThreadPool& pool_;
  bool averages_;
};

}  // namespace

StepPointer make_roi_align_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("RoiAlign") || op.input(0).dtype() != DType::float32) return nullptr;
  return std::make_unique<RoiAlignStep>(op, pool);
}

}  // namespace firecrest
