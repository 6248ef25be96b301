#include "core/base/constant.h"

#include <algorithm>

namespace firecrest {

Constant::Constant(Tensor tensor)
    : state_(std::make_shared<State>(State{tensor.dtype(), tensor.shape(), std::move(tensor)})) {}

Constant::Constant(DType dtype, Ints shape, std::shared_ptr<const ByteSource> source, uint64_t offset) {
  byte_size(dtype, shape);  // Refuses an impossible shape now, and not at the first load.
  state_ = std::make_shared<State>(State{
      .dtype = dtype, .shape = std::move(shape), .source = std::move(source), .offset = offset, .cost = 1});
}

Constant::Constant(DType dtype, Ints shape, Fill fill, std::vector<Constant> operands) {
  byte_size(dtype, shape);
  int cost = 1;
  for (const Constant& operand : operands) cost += operand.cost();
  state_ = std::make_shared<State>(State{.dtype = dtype,
                                         .shape = std::move(shape),
                                         .fill = std::move(fill),
                                         .operands = std::move(operands),
                                         .cost = cost});
}

bool Constant::has_arrived() const {
  if (state_->source) return state_->source->has_arrived(state_->offset, byte_size(dtype(), shape()));
  return std::ranges::all_of(state_->operands, &Constant::has_arrived);
}

Tensor Constant::load() const {
  if (cost() == 0) return state_->resident;
  Tensor tensor(dtype(), shape());
  if (!peek(0, tensor.view().bytes())) {
    state_->fill(tensor.view());
  } else {
    normalize_bools(tensor.view());
  }
  return tensor;
}

bool Constant::peek(size_t offset, std::span<std::byte> into) const {
  if (state_->fill) return false;
  if (into.empty()) return true;
  if (state_->source) {
    state_->source->read(state_->offset + offset, into);
  } else {
    std::ranges::copy(state_->resident.view().bytes().subspan(offset, into.size()), into.begin());
  }
  return true;
}

}  // namespace firecrest
