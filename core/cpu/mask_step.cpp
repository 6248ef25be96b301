#include <algorithm>
#include <cstring>
#include <optional>

#include "core/base/convert.h"
#include "core/cpu/steps.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/copy_bytes.h"
#include "core/kernels/strided_copy.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

class TriluStep final : public Step {
 public:
  TriluStep(const Operator& op, const ThreadPool& pool)
      : is_upper_(op.attributes().flag("upper")), pool_(pool) {}

  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const TensorView& x = call.inputs[0];
    const int64_t rows = x.shape[x.rank() - 2];
    const int64_t columns = x.shape.back();
    const int64_t k = call.inputs[1].present() ? call.inputs[1].elements<int64_t>()[0] : 0;
    // Where the first row changes between kept and zeroed.
    const int64_t first_edge = std::clamp(k, -rows, columns) + (is_upper_ ? 0 : 1);
    const size_t width = bytes_of(x.dtype);
    const size_t row_bytes = columns * width;
    pool_.parallel_for(x.count() / columns, columns, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        const std::byte* from = static_cast<const std::byte*>(x.data) + row * row_bytes;
        std::byte* into = static_cast<std::byte*>(call.outputs[0].data) + row * row_bytes;
        const size_t edge =
            std::clamp<int64_t>(first_edge + static_cast<int64_t>(row) % rows, 0, columns) * width;
        const size_t kept_start = is_upper_ ? edge : 0;
        const size_t kept_bytes = is_upper_ ? row_bytes - edge : edge;
        if (from != into) copy_bytes(from + kept_start, kept_bytes, into + kept_start);
        std::memset(into + (is_upper_ ? 0 : edge), 0, row_bytes - kept_bytes);
      }
    });
  }

 private:
  bool is_upper_;
  const ThreadPool& pool_;
};

/// Fills the output with the first value, and then sets one element for each index.
class OneHotStep final : public Step {
 public:
  explicit OneHotStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const TensorView& y = call.outputs[0];
    const size_t axis = resolve_axis(call.attributes.integer("axis"), y.rank());
    split_ = AxisSplit::of(y.shape, axis, axis + 1);
    const CopyAxis axes[] = {{element_count(y.shape), 0, 1}};
    fill_.emplace(axes, bytes_of(y.dtype));
    return call.inputs[0].count() * sizeof(int64_t);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const auto* values = static_cast<const std::byte*>(call.inputs[2].data);
    auto* y = static_cast<std::byte*>(call.outputs[0].data);
    pool_.parallel_for(fill_->tile_count(), fill_->tile_elements(),
                       [&](size_t begin, size_t end) { fill_->run(values, y, begin, end); });
    const std::span indices(reinterpret_cast<int64_t*>(scratch), call.inputs[0].count());
    widen<int64_t>(call.inputs[0].dtype, call.inputs[0].data, indices);
    const auto depth = static_cast<int64_t>(split_.length);
    const size_t width = bytes_of(call.outputs[0].dtype);
    for (size_t i = 0; i < indices.size(); ++i) {
      const int64_t position = indices[i] < 0 ? indices[i] + depth : indices[i];
      if (position < 0 || position >= depth) continue;
      const size_t element = (i / split_.inner * depth + position) * split_.inner + i % split_.inner;
      copy_bytes(values + width, width, y + element * width);
    }
  }

 private:
  const ThreadPool& pool_;
  AxisSplit split_;
  std::optional<StridedCopy> fill_;
};

}  // namespace

StepPointer make_mask_step(const Operator& op, const ThreadPool& pool) {
  if (op.is("Trilu")) return std::make_unique<TriluStep>(op, pool);
  return op.is("OneHot") ? std::make_unique<OneHotStep>(pool) : nullptr;
}

}  // namespace firecrest
