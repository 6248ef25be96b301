#include <array>

#include "core/cpu/steps.h"
#include "core/graph/late_values.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/ranking.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// Counts the elements that have any of these bits, and writes their positions unless `into` is null.
template <typename Bits>
size_t find_set(const TensorView& x, uint64_t mask, int64_t* into) {
  const std::span<const Bits> elements = x.elements<const Bits>();
  size_t found = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    if ((elements[i] & mask) == 0) continue;
    if (into) into[found] = static_cast<int64_t>(i);
    ++found;
  }
  return found;
}

class NonZeroStep final : public Step {
 public:
  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const TensorView& x = call.inputs[0];
    const size_t width = bytes_of(x.dtype);
    const auto find = width == 1   ? find_set<uint8_t>
                      : width == 2 ? find_set<uint16_t>
                      : width == 4 ? find_set<uint32_t>
                                   : find_set<uint64_t>;
    // A negative zero is a zero.
    const uint64_t mask =
        dtypes::floats.contains(x.dtype) ? (uint64_t{1} << (8 * width - 1)) - 1 : UINT64_MAX;
    const size_t count = find(x, mask, nullptr);
    const std::array<int64_t, 2> shape = {std::ssize(x.shape), static_cast<int64_t>(count)};
    auto* y = static_cast<int64_t*>(call.late->allocate_output(0, shape).data);
    if (x.rank() == 0) return;
    // The first row holds the positions, from which each later axis is divided out.
    find(x, mask, y);
    for (size_t axis = x.rank() - 1; axis > 0; --axis) {
      const auto size = static_cast<uint32_t>(x.shape[axis]);
      for (size_t i = 0; i < count; ++i) {
        const auto position = static_cast<uint32_t>(y[i]);
        y[axis * count + i] = position % size;
        y[i] = position / size;
      }
    }
  }
};

class TopKStep final : public Step {
 public:
  explicit TopKStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const size_t axis = resolve_axis(call.attributes.integer("axis"), call.inputs[0].rank());
    split_ = AxisSplit::of(call.inputs[0].shape, axis, axis + 1);
    count_ = call.outputs[0].shape[axis];
    largest_ = call.attributes.flag("largest");
    return byte_size(DType::uint8, Ints{element_count(call.outputs[0].shape), sizeof(Ranked)});
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    pool_.parallel_for(split_.outer * split_.inner, split_.length, [&](size_t begin, size_t end) {
      const std::span<Ranked> best(reinterpret_cast<Ranked*>(scratch) + begin * count_, count_);
      for (size_t line = begin; line < end; ++line) select(call, line, best);
    });
  }

 private:
  void select(const KernelCall& call, size_t line, std::span<Ranked> best) const {
    const DType dtype = call.inputs[0].dtype;
    const size_t words = bytes_of(dtype) / sizeof(uint32_t);
    const size_t stride = split_.inner;
    const auto* x = static_cast<const uint32_t*>(call.inputs[0].data) + split_.strip(line, 1).start * words;
    select_best({dtype, x, split_.length, stride}, largest_, best);
    size_t target = line / stride * count_ * stride + line % stride;
    for (const Ranked& item : best) {
      for (size_t word = 0; word < words; ++word)
        static_cast<uint32_t*>(call.outputs[0].data)[target * words + word] =
            x[item.index * stride * words + word];
      static_cast<int64_t*>(call.outputs[1].data)[target] = item.index;
      target += stride;
    }
  }

  const ThreadPool& pool_;
  AxisSplit split_;
  size_t count_ = 0;
  bool largest_ = true;
};

}  // namespace

StepPointer make_search_step(const Operator& op, const ThreadPool& pool) {
  if (op.is("NonZero")) return std::make_unique<NonZeroStep>();
  if (op.is("TopK") && (dtypes::indices | DType::float32).contains(op.input(0).dtype()))
    return std::make_unique<TopKStep>(pool);
  return nullptr;
}

}  // namespace firecrest
