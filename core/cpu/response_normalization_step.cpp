#include "core/cpu/steps.h"
#include "core/kernels/response_normalization.h"

namespace firecrest {
namespace {

class ResponseNormalizationStep final : public Step {
 public:
  explicit ResponseNormalizationStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const Attributes& attributes = call.attributes;
    norm_ = {AxisSplit::of(call.inputs[0].shape, 1, 2), static_cast<size_t>(attributes.integer("size")),
             attributes.real("alpha"), attributes.real("beta"), attributes.real("bias")};
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const auto* x = static_cast<const float*>(call.inputs[0].data);
    auto* y = static_cast<float*>(call.outputs[0].data);
    const AxisSplit split = norm_.split;
    pool_.parallel_for(split.outer * split.length, std::min(norm_.size, split.length) * split.inner,
                       [&](size_t begin, size_t end) { normalize_response_planes(norm_, x, y, begin, end); });
  }

 private:
  const ThreadPool& pool_;
  ResponseNormalization norm_;
};

}  // namespace

StepPointer make_response_normalization_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("LRN") || op.output().dtype() != DType::float32) return nullptr;
  return std::make_unique<ResponseNormalizationStep>(pool);
}

}  // namespace firecrest
