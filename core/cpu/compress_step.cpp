#include "core/cpu/steps.h"
#include "core/kernels/gather.h"
#include "core/ops/subsets.h"

namespace firecrest {
namespace {

class CompressStep final : public Step {
 public:
  explicit CompressStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    split_ = split_for_subset(call);
    return byte_size(DType::uint32, call.inputs[1].shape);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const std::span<const uint8_t> condition = call.inputs[1].elements<const uint8_t>();
    auto* picks = reinterpret_cast<uint32_t*>(scratch);
    size_t count = 0;
    for (uint32_t index = 0; index < std::min(condition.size(), split_.length); ++index) {
      picks[count] = index;
      count += condition[index] != 0 ? 1 : 0;
    }
    const TensorView y = allocate_subset(call, count);
    if (y.count() == 0) return;
    const size_t slice_bytes = split_.inner * bytes_of(y.dtype);
    const GatheredSlices slices = {static_cast<const std::byte*>(call.inputs[0].data),
                                   split_.length * slice_bytes,
                                   {picks, count},
                                   slice_bytes,
                                   static_cast<std::byte*>(y.data)};
    pool_.parallel_for(split_.outer * count, split_.inner,
                       [&](size_t begin, size_t end) { gather_slices(slices, begin, end); });
  }

 private:
  const ThreadPool& pool_;
  AxisSplit split_;
};

}  // namespace

StepPointer make_compress_step(const Operator& op, const ThreadPool& pool) {
  return op.is("Compress") ? std::make_unique<CompressStep>(pool) : nullptr;
}

}  // namespace firecrest
