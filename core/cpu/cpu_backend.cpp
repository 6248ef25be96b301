#include "core/cpu/cpu_backend.h"

#include "core/cpu/steps.h"
#include "core/ops/edition.h"

namespace firecrest {
namespace {

using StepMaker = StepPointer (*)(const Operator&, const ThreadPool&);

// clang-format off: a family to a line
constexpr StepMaker lean_step_makers[] = {
    make_elementwise_step,
    make_cast_step,
    make_generator_step,
    make_movement_step,
    make_indexing_step,
    make_mask_step,
    make_cumulative_step,
    make_random_step,
    make_search_step,
    make_recurrent_step,
    make_suppression_step,
    make_grid_sample_step,
    make_fourier_step,
    make_depthwise_step,  // Before the step that takes any convolution.
    make_convolution_step,
    make_pooling_step,
    make_planar_window_step,
    make_matmul_step,
    make_attention_step,
    make_block_quantized_step,
    make_normalization_step,
    make_reduction_step,
    make_resize_step,
    make_quantization_step,
    make_integer_product_step,
    make_bytes_step,
    make_transposed_convolution_step,
};

constexpr std::initializer_list<StepMaker> full_step_makers = {
    make_roi_align_step,
    make_deform_conv_step,
    make_compress_step,
    make_response_normalization_step,
    make_cache_update_step,
    make_tree_step,
    make_support_vector_step,
    make_encoder_step,
    make_ngram_step,
};
// clang-format on

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(size_t threads) : pool_(threads) {}

  bool prefers_channels_last() const override { return true; }

  StepPointer make_step(const Operator& op) override {
    StepPointer step = make_first(lean_step_makers, op);
    if constexpr (is_full_edition) {
      if (!step) step = make_first(full_step_makers, op);
    }
    return step;
  }

 private:
  StepPointer make_first(std::span<const StepMaker> makers, const Operator& op) const {
    for (const StepMaker make : makers) {
      if (StepPointer step = make(op, pool_)) return step;
    }
    return nullptr;
  }

  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(size_t threads) { return std::make_unique<CpuBackend>(threads); }

}  // namespace firecrest
