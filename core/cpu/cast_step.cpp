#include "core/cpu/steps.h"
#include "core/kernels/cast.h"

namespace firecrest {
namespace {

class CastStep final : public Step {
 public:
  explicit CastStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const TensorView& from = call.inputs[0];
    const TensorView& into = call.outputs[0];
    pool_.parallel_for(from.count(), 1, [&](size_t begin, size_t end) {
      cast_elements(from.dtype, static_cast<const std::byte*>(from.data) + begin * bytes_of(from.dtype),
                    end - begin, into.dtype,
                    static_cast<std::byte*>(into.data) + begin * bytes_of(into.dtype));
    });
  }

 private:
  const ThreadPool& pool_;
};

}  // namespace

StepPointer make_cast_step(const Operator& op, const ThreadPool& pool) {
  constexpr DTypeSet tuned = dtypes::numbers | DType::boolean;
  if (!op.is("Cast") || !tuned.contains(op.input(0).dtype()) || !tuned.contains(op.output().dtype()))
    return nullptr;
  return std::make_unique<CastStep>(pool);
}

}  // namespace firecrest
