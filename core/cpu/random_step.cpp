#include <algorithm>

#include "core/base/random_source.h"
#include "core/cpu/steps.h"
#include "core/kernels/box_muller.h"

// These draw the same numbers as the reference for a seed, on any number of threads.

namespace firecrest {
namespace {

class UniformStep final : public Step {
 public:
  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const double low = call.attributes.real("low");
    const double span = call.attributes.real("high") - low;
    for (float& value : call.outputs[0].elements<float>())
      value = static_cast<float>(low + span * call.random->uniform());
  }
};

/// Draws a block in order on the calling thread, and transforms it on all of them.
class NormalStep final : public Step {
 public:
  explicit NormalStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    return 2 * std::min(block, call.outputs[0].count()) * sizeof(double);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    constexpr size_t transform_cost = 32;
    const double mean = call.attributes.real("mean");
    const double scale = call.attributes.real("scale");
    const std::span<float> y = call.outputs[0].elements<float>();
    auto* draws = reinterpret_cast<double*>(scratch);
    for (size_t start = 0; start < y.size(); start += block) {
      const size_t count = std::min(block, y.size() - start);
      std::generate_n(draws, 2 * count, [&] { return call.random->uniform(); });
      pool_.parallel_for(count, transform_cost, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i)
          y[start + i] = static_cast<float>(box_muller(mean, scale, draws[2 * i], draws[2 * i + 1]));
      });
    }
  }

 private:
  static constexpr size_t block = 8192;

  const ThreadPool& pool_;
};

}  // namespace

StepPointer make_random_step(const Operator& op, const ThreadPool& pool) {
  if (!op.def().is_random || op.output().dtype() != DType::float32) return nullptr;
  if (op.type().starts_with("RandomUniform")) return std::make_unique<UniformStep>();
  return op.type().starts_with("RandomNormal") ? std::make_unique<NormalStep>(pool) : nullptr;
}

}  // namespace firecrest
