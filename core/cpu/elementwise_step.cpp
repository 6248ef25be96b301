#include <algorithm>

#include "core/base/convert.h"
#include "core/cpu/steps.h"
#include "core/ops/elementwise.h"
#include "core/ops/formula_chain.h"

namespace firecrest {
namespace {

class ElementwiseStep final : public Step {
 public:
  ElementwiseStep(const Operator& op, DType loop_dtype, const ThreadPool& pool)
      : pool_(pool), loop_dtype_(loop_dtype) {
    const FormulaChain chain = FormulaChain::of(op);
    for (const auto& [def, sources] : chain.links) {
      links_.push_back({loop_for(*def->emit, loop_dtype)});
      std::ranges::copy(sources, links_.back().sources.begin());
    }
    input_count_ = chain.input_count;
    for (const float scalar : chain.scalars)
      scalars_.push_back(make_tensor<double>(loop_dtype, {}, {scalar}));
    operands_.resize(chain.operand_count());
    std::ranges::transform(scalars_, operands_.begin() + input_count_, &Tensor::view);
  }

  size_t reshape(const KernelCall& call) override {
    take_inputs(call);
    formula_ = TiledFormula(links_, loop_dtype_, operands_, call.outputs[0]);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    take_inputs(call);
    const auto run_tiles = [&](size_t begin, size_t end) {
      formula_.run(operands_, call.outputs[0].data, begin, end);
    };
    // Integer formulas throw on a division by zero, which only the calling thread may do.
    if (dtypes::floats.contains(loop_dtype_)) {
      pool_.parallel_for(formula_.tile_count(), formula_.tile_cost(), run_tiles);
    } else {
      run_tiles(0, formula_.tile_count());
    }
  }

 private:
  void take_inputs(const KernelCall& call) {
    // No link reads an input that is absent, so any operand can stand in for it.
    for (size_t index = 0; index < input_count_; ++index)
      operands_[index] = call.inputs[call.inputs[index].present() ? index : 0];
  }

  const ThreadPool& pool_;
  DType loop_dtype_;
  std::vector<ChainLink> links_;
  size_t input_count_ = 0;
  std::vector<Tensor> scalars_;
  std::vector<TensorView> operands_;
  TiledFormula formula_;
};

}  // namespace

StepPointer make_elementwise_step(const Operator& op, const ThreadPool& pool) {
  if (op.is("FormulaChain")) return std::make_unique<ElementwiseStep>(op, DType::float32, pool);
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
