#include "core/base/constant.h"

namespace firecrest {

Constant::Constant(Tensor tensor)
    : state_(std::make_shared<State>(State{tensor.dtype(), tensor.shape(), std::move(tensor)})) {}

Constant::Constant(DType dtype, Ints shape, Fill fill, int cost) {
  byte_size(dtype, shape);  // Refuses an impossible shape now, and not at the first load.
  state_ = std::make_shared<State>(State{dtype, std::move(shape), {}, std::move(fill), cost});
}

Tensor Constant::load() const {
  if (!state_->fill) return state_->resident;
  Tensor tensor(dtype(), shape());
  state_->fill(tensor.view());
  return tensor;
}

}  // namespace firecrest
