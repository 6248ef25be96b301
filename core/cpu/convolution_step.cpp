#include <algorithm>
#include <atomic>
#include <optional>

#include "core/cpu/direct_product.h"
#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/depthwise.h"
#include "core/kernels/winograd.h"

namespace firecrest {
namespace {

FilterShape filter_shape(const Operator& op) {
  const Ints& shape = op.input(weights_input).constant()->shape();
  const size_t groups = op.attributes().integer("group");
  // Empty weights may claim a kernel of any size.
  const size_t taps = element_count(shape) == 0 ? 1 : shape[2] * shape[3];
  return {groups, static_cast<size_t>(shape[0]) / groups, static_cast<size_t>(shape[1]), taps};
}

PackedFilters pack_filters(const Operator& op, FilterShape shape) {
  const Tensor weights = op.input(weights_input).constant()->load();
  return {floats_of(weights.view()), shape, {shape.taps, shape.channels * shape.taps}};
}

class ConvolutionStep final : public Step {
 public:
  ConvolutionStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool), clamp_(clamp_of(op)), filters_(pack_filters(op, filter_shape(op))) {}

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

class DepthwiseStep final : public Step {
 public:
  DepthwiseStep(const Operator& op, FilterShape shape, const ThreadPool& pool)
      : pool_(pool), clamp_(clamp_of(op)), weights_(pack_filters(op, {1, shape.groups, shape.taps})) {}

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

}  // namespace

StepPointer make_convolution_step(const Operator& op, const ThreadPool& pool) {
  // With a rank for every input, inference has checked the weights and the attributes.
  if (!op.is("ConvNhwc") || !op.input(weights_input).constant() || !op.output().shape()) return nullptr;
  const FilterShape shape = filter_shape(op);
  if (shape.groups > 1 && shape.count == 1 && shape.channels == 1)
    return std::make_unique<DepthwiseStep>(op, shape, pool);
  return std::make_unique<ConvolutionStep>(op, pool);
}

}  // namespace firecrest
