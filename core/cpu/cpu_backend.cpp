#include "core/cpu/cpu_backend.h"

#include "core/cpu/steps.h"

namespace firecrest {
namespace {

constexpr StepPointer (*step_makers[])(const Operator&, const ThreadPool&) = {
    make_elementwise_step,
    make_cast_step,
    make_generator_step,
    make_movement_step,
    make_indexing_step,
    make_convolution_step,
    make_pooling_step,
    make_matmul_step,
    make_normalization_step,
    make_reduction_step,
    make_resize_step,
    make_quantization_step,
    make_transposed_convolution_step,
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(size_t threads) : pool_(threads) {}

  bool prefers_channels_last() const override { return true; }

  StepPointer make_step(const Operator& op) override {
    for (const auto make : step_makers) {
      if (StepPointer step = make(op, pool_)) return step;
    }
    return nullptr;
  }

 private:
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(size_t threads) { return std::make_unique<CpuBackend>(threads); }

}  // namespace firecrest
