#include "core/base/convert.h"
#include "core/cpu/steps.h"
#include "core/kernels/running_sum.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

class CumSumStep final : public Step {
 public:
  explicit CumSumStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const size_t axis = resolve_axis(read_as<int64_t>(call.inputs[1])[0], call.inputs[0].rank());
    sum_ = {AxisSplit::of(call.inputs[0].shape, axis, axis + 1), call.attributes.flag("exclusive"),
            call.attributes.flag("reverse")};
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const TensorView& x = call.inputs[0];
    const auto loop = x.dtype == DType::float32 ? sum_along_strips<float>
                      : bits_of(x.dtype) == 32  ? sum_along_strips<uint32_t>
                                                : sum_along_strips<uint64_t>;
    pool_.parallel_for(
        sum_.split.strip_count(running_sum_strip), sum_.split.strip_size(running_sum_strip),
        [&](size_t begin, size_t end) { loop(sum_, x.data, call.outputs[0].data, begin, end); });
  }

 private:
  const ThreadPool& pool_;
  RunningSum sum_;
};

}  // namespace

StepPointer make_cumulative_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("CumSum") || !(dtypes::integers | DType::float32).contains(op.output().dtype())) return nullptr;
  return std::make_unique<CumSumStep>(pool);
}

}  // namespace firecrest
