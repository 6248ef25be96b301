#include <algorithm>

#include "core/base/convert.h"
#include "core/cpu/steps.h"
#include "core/kernels/tiled_formula.h"
#include "core/ops/elementwise.h"

namespace firecrest {
namespace {

class ElementwiseStep final : public Step {
 public:
  ElementwiseStep(const Operator& op, DType loop_dtype, const ThreadPool& pool)
      : pool_(pool), loop_dtype_(loop_dtype), operand_count_(op.def().emit->operand_count) {
    const std::array scalars = scalar_operands(op.def(), op.attributes());
    for (size_t index = 0; index < operand_count_; ++index) {
      if (!op.optional_input(index)) scalars_[index] = make_tensor<double>(loop_dtype, {}, {scalars[index]});
    }
  }

  size_t reshape(const KernelCall& call) override {
    std::array<TensorView, max_formula_operands> operands;
    for (size_t index = 0; index < operand_count_; ++index) operands[index] = operand(call, index);
    formula_ = TiledFormula(loop_for(*call.def.emit, loop_dtype_), loop_dtype_,
                            {operands.data(), operand_count_}, call.outputs[0]);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    std::array<const void*, max_formula_operands> operands{};
    for (size_t index = 0; index < operand_count_; ++index) operands[index] = operand(call, index).data;
    const auto run_tiles = [&](size_t begin, size_t end) {
      formula_.run({operands.data(), operand_count_}, call.outputs[0].data, begin, end);
    };
    // Integer formulas throw on a division by zero, which only the calling thread may do.
    if (dtypes::floats.contains(loop_dtype_)) {
      pool_.parallel_for(formula_.tile_count(), formula_.tile_size(), run_tiles);
    } else {
      run_tiles(0, formula_.tile_count());
    }
  }

 private:
  TensorView operand(const KernelCall& call, size_t index) const {
    return scalars_[index].view().present() ? scalars_[index].view() : call.inputs[index];
  }

  const ThreadPool& pool_;
  DType loop_dtype_;
  size_t operand_count_;
  /// The operands that are attributes or absent inputs.
  std::array<Tensor, max_formula_operands> scalars_;
  TiledFormula formula_;
};

}  // namespace

StepPointer make_elementwise_step(const Operator& op, const ThreadPool& pool) {
  if (!op.def().emit || (op.def().inputs[0].arity == Arity::variadic && op.inputs().size() != 2))
    return nullptr;
  DType wide = DType::int64;
  bool is_float32 = true;
  for (const Variable* input : op.inputs()) {
    if (!input) continue;
    // These would convert element by element, no faster than the reference.
    if ((DType::float16 | DType::bfloat16 | DType::string).contains(input->dtype())) return nullptr;
    wide = widest(wide, input->dtype());
    is_float32 &= input->dtype() == DType::float32 || input->dtype() == DType::boolean;
  }
  return std::make_unique<ElementwiseStep>(op, wide == DType::float64 && is_float32 ? DType::float32 : wide,
                                           pool);
}

}  // namespace firecrest
