#include "core/cpu/steps.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/copy_bytes.h"
#include "core/ops/rare_movement.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// TensorScatter. Only the cache is copied on all threads, since a bad index throws.
class CacheUpdateStep final : public Step {
 public:
  explicit CacheUpdateStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const size_t axis = resolve_axis(call.attributes.integer("axis"), call.inputs[0].rank());
    update_ = AxisSplit::of(call.inputs[1].shape, axis, axis + 1);
    capacity_ = call.inputs[0].shape[axis];
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const auto* past = static_cast<const std::byte*>(call.inputs[0].data);
    const auto* update = static_cast<const std::byte*>(call.inputs[1].data);
    auto* present = static_cast<std::byte*>(call.outputs[0].data);
    const size_t row = update_.inner * bytes_of(call.outputs[0].dtype);
    if (past != present) {
      pool_.parallel_for(update_.outer * capacity_, update_.inner, [&](size_t begin, size_t end) {
        copy_bytes(past + begin * row, (end - begin) * row, present + begin * row);
      });
    }
    const size_t length = update_.length;
    const size_t blocks_per_sample = update_.outer / call.outputs[0].shape[0];
    for (size_t block = 0; length > 0 && block < update_.outer; ++block) {
      const size_t start = cache_write_start(call, block / blocks_per_sample, capacity_, length);
      const size_t before_wrap = std::min(length, capacity_ - start);
      const std::byte* from = update + block * length * row;
      std::byte* into = present + block * capacity_ * row;
      copy_bytes(from, before_wrap * row, into + start * row);
      copy_bytes(from + before_wrap * row, (length - before_wrap) * row, into);
    }
  }

 private:
  const ThreadPool& pool_;
  AxisSplit update_;
  size_t capacity_ = 0;
};

}  // namespace

StepPointer make_cache_update_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("TensorScatter") || !dtypes::unpacked.contains(op.output().dtype())) return nullptr;
  return std::make_unique<CacheUpdateStep>(pool);
}

}  // namespace firecrest
