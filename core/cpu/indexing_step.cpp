#include <array>
#include <optional>
#include <utility>

#include "core/cpu/steps.h"
#include "core/kernels/copy_bytes.h"
#include "core/kernels/gather.h"
#include "core/ops/indexing.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

bool scatters(const Operator& op) { return op.is("ScatterElements") || op.is("ScatterND"); }

/// The index at `position` of an int32 or int64 tensor, checked against an axis of this size.
uint32_t index_at(const TensorView& indices, size_t position, int64_t size) {
  const int64_t index = indices.dtype == DType::int64 ? static_cast<const int64_t*>(indices.data)[position]
                                                      : static_cast<const int32_t*>(indices.data)[position];
  return static_cast<uint32_t>(resolve_index(index, size));
}

/// Turns the indices into slice numbers on the calling thread, where a bad one may throw, and then copies
/// the slices: for a gather on all threads, and for a scatter in order, as two may go to one place.
class IndexingStep : public Step {
 public:
  IndexingStep(const Operator& op, const ThreadPool& pool) : pool_(pool) {
    if (scatters(op)) reduction_ = scatter_reduction(op.attributes());
  }

  size_t reshape(const KernelCall& call) final {
    const IntSpan shape = call.inputs[0].shape;
    const size_t width = bytes_of(call.inputs[0].dtype);
    const Layout layout = lay_out(call);
    pick_count_ = layout.pick_count;
    block_bytes_ = element_count(shape.subspan(layout.block_axis)) * width;
    slice_elements_ = element_count(shape.subspan(layout.slice_axis));
    return pick_count_ * sizeof(uint32_t);
  }

  void run(const KernelCall& call, std::byte* scratch) final {
    const TensorView& data = call.inputs[0];
    const std::span<uint32_t> picks(reinterpret_cast<uint32_t*>(scratch), pick_count_);
    find_picks(data.shape, call.inputs[1], picks);
    if (reduction_) return scatter(call, picks);
    const GatheredSlices slices = {static_cast<const std::byte*>(data.data), block_bytes_, picks,
                                   slice_elements_ * bytes_of(data.dtype),
                                   static_cast<std::byte*>(call.outputs[0].data)};
    pool_.parallel_for(call.outputs[0].count() / slice_elements_, slice_elements_,
                       [&](size_t begin, size_t end) { gather_slices(slices, begin, end); });
  }

 protected:
  struct Layout {
    /// The data's axes from these on make one block and one slice.
    size_t block_axis;
    size_t slice_axis;
    size_t pick_count;
  };

  virtual Layout lay_out(const KernelCall& call) = 0;
  virtual void find_picks(IntSpan shape, const TensorView& indices, std::span<uint32_t> picks) const = 0;

 private:
  void scatter(const KernelCall& call, std::span<const uint32_t> targets) const {
    const auto* data = static_cast<const std::byte*>(call.inputs[0].data);
    auto* output = static_cast<std::byte*>(call.outputs[0].data);
    const size_t width = bytes_of(call.inputs[0].dtype);
    if (data != output) {
      pool_.parallel_for(call.outputs[0].count(), 1, [&](size_t begin, size_t end) {
        copy_bytes(data + begin * width, (end - begin) * width, output + begin * width);
      });
    }
    scatter_slices(
        {static_cast<const std::byte*>(call.inputs[2].data), targets, slice_elements_ * width, output},
        *reduction_);
  }

  const ThreadPool& pool_;
  /// Absent for a gather.
  std::optional<ScatterReduction> reduction_;
  size_t pick_count_ = 0;
  size_t block_bytes_ = 0;
  size_t slice_elements_ = 0;
};

class GatherStep final : public IndexingStep {
 public:
  using IndexingStep::IndexingStep;

 private:
  Layout lay_out(const KernelCall& call) override {
    axis_ = resolve_axis(call.attributes.integer("axis"), call.inputs[0].rank());
    return {axis_, axis_ + 1, call.inputs[1].count()};
  }

  void find_picks(IntSpan shape, const TensorView& indices, std::span<uint32_t> picks) const override {
    for (size_t i = 0; i < picks.size(); ++i) picks[i] = index_at(indices, i, shape[axis_]);
  }

  size_t axis_ = 0;
};

class ElementsStep final : public IndexingStep {
 public:
  using IndexingStep::IndexingStep;

 private:
  Layout lay_out(const KernelCall& call) override {
    const IntSpan shape = call.inputs[0].shape;
    axis_ = resolve_axis(call.attributes.integer("axis"), shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis)
      strides_[axis] = element_count(shape.subspan(axis + 1));
    index_stride_ = std::exchange(strides_[axis_], 0);
    return {0, shape.size(), call.inputs[1].count()};
  }

  void find_picks(IntSpan shape, const TensorView& indices, std::span<uint32_t> picks) const override {
    std::array<uint32_t, max_rank> position = {};
    uint32_t offset = 0;
    for (size_t i = 0; i < picks.size(); ++i) {
      picks[i] = offset + index_at(indices, i, shape[axis_]) * index_stride_;
      for (size_t axis = shape.size(); axis-- > 0;) {
        offset += strides_[axis];
        if (++position[axis] < indices.shape[axis]) break;
        offset -= std::exchange(position[axis], 0) * strides_[axis];
      }
    }
  }

  size_t axis_ = 0;
  /// The data's strides, but 0 on the axis where the index gives the position.
  std::array<uint32_t, max_rank> strides_ = {};
  uint32_t index_stride_ = 0;
};

class TuplesStep final : public IndexingStep {
 public:
  using IndexingStep::IndexingStep;

 private:
  Layout lay_out(const KernelCall& call) override {
    const TensorView& indices = call.inputs[1];
    batch_rank_ = call.attributes.has("batch_dims") ? call.attributes.integer("batch_dims") : 0;
    depth_ = indices.shape.back();
    const IntSpan tuples = indices.shape.first(indices.rank() - 1);
    tuples_per_batch_ = element_count(tuples.subspan(batch_rank_));
    return {0, batch_rank_ + depth_, static_cast<size_t>(element_count(tuples))};
  }

  void find_picks(IntSpan shape, const TensorView& indices, std::span<uint32_t> picks) const override {
    size_t position = 0;
    for (size_t tuple = 0; tuple < picks.size(); ++tuple) {
      uint32_t pick = tuple / tuples_per_batch_;
      for (const int64_t size : shape.subspan(batch_rank_, depth_))
        pick = pick * size + index_at(indices, position++, size);
      picks[tuple] = pick;
    }
  }

  size_t batch_rank_ = 0;
  size_t depth_ = 0;
  size_t tuples_per_batch_ = 0;
};

}  // namespace

StepPointer make_indexing_step(const Operator& op, const ThreadPool& pool) {
  const bool reduces = scatters(op) && scatter_reduction(op.attributes()) != ScatterReduction::none;
  if (reduces && op.input(0).dtype() != DType::float32) return nullptr;
  if (op.is("Gather")) return std::make_unique<GatherStep>(op, pool);
  if (op.is("GatherElements") || op.is("ScatterElements")) return std::make_unique<ElementsStep>(op, pool);
  if (op.is("GatherND") || op.is("ScatterND")) return std::make_unique<TuplesStep>(op, pool);
  return nullptr;
}

}  // namespace firecrest
