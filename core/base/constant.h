#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/base/byte_source.h"
#include "core/base/tensor.h"

namespace firecrest {

/// An immutable tensor that may be lazy: then it holds no elements, only the way to get them. So a weight
/// passes through the heap, to be folded and packed, without staying there.
class Constant {
 public:
  using Fill = std::function<void(const TensorView& into)>;

  explicit Constant(Tensor tensor);
  /// A lazy constant whose bytes lie in a source. Not for strings.
  Constant(DType dtype, Ints shape, std::shared_ptr<const ByteSource> source, uint64_t offset);
  /// A lazy constant that is computed. `fill` runs on every `load`, and loads only the `operands`.
  Constant(DType dtype, Ints shape, Fill fill, std::vector<Constant> operands = {});

  DType dtype() const { return state_->dtype; }
  const Ints& shape() const { return state_->shape; }
  int64_t count() const { return element_count(shape()); }
  /// The number of reads and fills that a `load` sets off: 0 where the elements are in memory.
  int cost() const { return state_->cost; }
  /// False while bytes that it needs are still on their way.
  bool has_arrived() const;
  /// The elements, which the caller must not change.
  Tensor load() const;
  /// Copies some of its bytes, as they are stored. Returns false, having done nothing, if it is computed.
  bool peek(size_t offset, std::span<std::byte> into) const;

  /// The same for copies of one handle, and only for those.
  const void* identity() const { return state_.get(); }

 private:
  struct State {
    DType dtype;
    Ints shape;
    Tensor resident;
    std::shared_ptr<const ByteSource> source;
    uint64_t offset = 0;
    Fill fill;
    std::vector<Constant> operands;
    int cost = 0;
  };
  std::shared_ptr<const State> state_;
};

}  // namespace firecrest
