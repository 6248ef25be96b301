#include <algorithm>
#include <optional>

#include "core/cpu/steps.h"
#include "core/kernels/element_bits.h"
#include "core/kernels/progression.h"
#include "core/kernels/strided_copy.h"

namespace firecrest {
namespace {

/// ConstantOfShape: a copy whose source never advances.
class FillStep final : public Step {
 public:
  FillStep(const Attributes& attributes, const ThreadPool& pool)
      : bits_(attributes.has("value") ? load_bits(attributes.tensor("value").load().view(), 0) : 0),
        pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const CopyAxis axes[] = {{element_count(call.outputs[0].shape), 0, 1}};
    fill_.emplace(axes, bytes_of(call.outputs[0].dtype));
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    pool_.parallel_for(fill_->tile_count(), fill_->tile_elements(), [&](size_t begin, size_t end) {
      fill_->run(reinterpret_cast<const std::byte*>(&bits_), static_cast<std::byte*>(call.outputs[0].data),
                 begin, end);
    });
  }

 private:
  uint64_t bits_;
  const ThreadPool& pool_;
  std::optional<StridedCopy> fill_;
};

class RangeStep final : public Step {
 public:
  explicit RangeStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    pool_.parallel_for(call.outputs[0].count(), 1, [&](size_t begin, size_t end) {
      fill_progression(call.inputs[0], call.inputs[2], call.outputs[0], begin, end);
    });
  }

 private:
  const ThreadPool& pool_;
};

/// Shape and Size, whose few results are settled as soon as shapes are.
class ShapeQueryStep final : public Step {
 public:
  size_t reshape(const KernelCall& call) override {
    answer_.resize(call.outputs[0].count());
    const TensorView outputs[] = {{DType::int64, call.outputs[0].shape, answer_.data()}};
    call.def.reference_kernel({call.def, call.attributes, call.inputs, outputs, call.strings});
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    std::ranges::copy(answer_, call.outputs[0].elements<int64_t>().begin());
  }

 private:
  Ints answer_;
};

}  // namespace

StepPointer make_generator_step(const Operator& op, const ThreadPool& pool) {
  if (op.is("Shape") || op.is("Size")) return std::make_unique<ShapeQueryStep>();
  if (op.is("Range")) return std::make_unique<RangeStep>(pool);
  if (op.is("ConstantOfShape") && dtypes::unpacked.contains(op.output().dtype())) {
    return std::make_unique<FillStep>(op.attributes(), pool);
  }
  return nullptr;
}

}  // namespace firecrest
