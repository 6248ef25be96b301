#include <algorithm>
#include <atomic>
#include <optional>

#include "core/cpu/direct_product.h"
#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/winograd.h"

namespace firecrest {
namespace {

PackedFilters pack_filters(const Operator& op) {
  const Tensor weights = op.input(weights_input).constant()->load();
  const Ints& shape = weights.shape();
  const size_t groups = op.attributes().integer("group");
  const size_t channels = shape[1];
  // Empty weights may claim a kernel of any size.
  const size_t taps = weights.view().count() == 0 ? 1 : shape[2] * shape[3];
  return {floats_of(weights.view()),
          {groups, static_cast<size_t>(shape[0]) / groups, channels, taps},
          {taps, channels * taps}};
}

class ConvolutionStep final : public Step {
 public:
  ConvolutionStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool), clamp_(clamp_of(op)), filters_(pack_filters(op)) {}

  bool has_absorbed(size_t input) const override { return input == weights_input; }

  size_t reshape(const KernelCall& call) override {
    const ImageWindow window = convolution_window(call);
    const size_t batch = call.inputs[0].shape[0];
    const size_t direct_bytes = direct_.emplace(filters_, window, batch, pool_).scratch_bytes();
    winograd_.reset();
    if (!Winograd::pays(filters_.shape(), window, batch)) return direct_bytes;
    winograd_.emplace(filters_, window, batch);
    bands_at_once_ = std::min(pool_.size(), pieces(winograd_->tiles(), winograd_->band_tiles()));
    const uint64_t bands_bytes = uint64_t{winograd_->band_bytes()} * bands_at_once_;
    return std::max(direct_bytes, pool_.scratch_bytes(winograd_->scratch_bytes(), bands_bytes));
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const float* x = floats_of(call.inputs[0]);
    const ProductOutput output = product_output(call, clamp_);
    if (!winograd_ || !run_winograd(x, output, scratch)) direct_->run(x, output, scratch);
  }

 private:
  /// Gives up where a result is not finite.
  bool run_winograd(const float* x, const ProductOutput& output, std::byte* scratch) const {
    const Winograd& winograd = *winograd_;
    const size_t band_tiles = winograd.band_tiles();
    const size_t band_bytes = winograd.band_bytes();
    const size_t blocks = pieces(output.stride, winograd.block_columns());
    const size_t tile_cost = 128 * filters_.shape().channels;
    const auto band_at = [&](size_t index) { return reinterpret_cast<float*>(scratch + index * band_bytes); };
    std::atomic<bool> is_finite = true;
    for (size_t first = 0; first < winograd.tiles() && is_finite; first += bands_at_once_ * band_tiles) {
      const size_t tiles = std::min(bands_at_once_ * band_tiles, winograd.tiles() - first);
      pool_.parallel_for(tiles, tile_cost, [&](size_t begin, size_t end) {
        for (size_t tile = begin; tile < end; ++tile)
          winograd.transform_tile(x, first + tile, band_at(tile / band_tiles));
      });
      pool_.for_each(pieces(tiles, band_tiles) * blocks, band_tiles * tile_cost,
                     scratch + bands_at_once_ * band_bytes, winograd.scratch_bytes(),
                     [&](size_t item, std::byte* own) {
                       const size_t band = item / blocks;
                       if (!winograd.multiply(band_at(band), first + band * band_tiles,
                                              item % blocks * winograd.block_columns(), output, own))
                         is_finite = false;
                     });
    }
    return is_finite;
  }

  const ThreadPool& pool_;
  Clamp clamp_;
  PackedFilters filters_;
  std::optional<DirectProduct> direct_;
  std::optional<Winograd> winograd_;
  size_t bands_at_once_ = 0;
};

}  // namespace

StepPointer make_convolution_step(const Operator& op, const ThreadPool& pool) {
  return is_packable_convolution(op) ? std::make_unique<ConvolutionStep>(op, pool) : nullptr;
}

}  // namespace firecrest
