#pragma once

#include <functional>
#include <memory>

#include "core/base/tensor.h"

namespace firecrest {

/// An immutable tensor that may be lazy: then it holds no elements, only the way to get them. So a weight
/// passes through the heap, to be folded and packed, without staying there.
class Constant {
 public:
  using Fill = std::function<void(const TensorView& into)>;

  explicit Constant(Tensor tensor);
  /// A lazy constant. `fill` runs on every `load`; `cost` is the number of fills that this sets off.
  Constant(DType dtype, Ints shape, Fill fill, int cost = 1);

  DType dtype() const { return state_->dtype; }
  const Ints& shape() const { return state_->shape; }
  int64_t count() const { return element_count(shape()); }
  /// 0 where the elements are in memory.
  int cost() const { return state_->cost; }
  /// The elements, which the caller must not change.
  Tensor load() const;

 private:
  struct State {
    DType dtype;
    Ints shape;
    Tensor resident;
    Fill fill;
    int cost = 0;
  };
  std::shared_ptr<const State> state_;
};

}  // namespace firecrest
