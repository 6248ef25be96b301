#include <algorithm>

#include "core/cpu/steps.h"
#include "core/kernels/copy_bytes.h"
#include "core/kernels/gather.h"
#include "core/ops/resize.h"

namespace firecrest {
namespace {

/// One pass for each resized axis, whatever the layout. Results on the way alternate between two places in
/// scratch.
class ResizeStep final : public Step {
 public:
  ResizeStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool),
        only_moves_(resize_only_moves(op.attributes())),
        width_(bytes_of(op.input(0).dtype())),
        outside_(op.attributes().real("extrapolation_value")) {}

  size_t reshape(const KernelCall& call) override {
    passes_.clear();
    Ints shape(call.inputs[0].shape.begin(), call.inputs[0].shape.end());
    size_t bytes[2] = {};
    for (AxisFilter& filter : resize_filters(call)) {
      if (!passes_.empty()) {
        size_t& place = bytes[(passes_.size() - 1) % 2];
        place = std::max(place, byte_size(call.inputs[0].dtype, shape));
      }
      const AxisSplit split = AxisSplit::of(shape, filter.axis(), filter.axis() + 1);
      shape[filter.axis()] = static_cast<int64_t>(filter.size());
      std::vector<uint32_t> picks(only_moves_ ? filter.size() : 0);
      for (size_t i = 0; i < picks.size(); ++i) picks[i] = filter.taps(i)[0].source;
      passes_.push_back({std::move(filter), split, std::move(picks)});
    }
    second_place_ = bytes[0];
    return bytes[0] + bytes[1];
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const auto* from = static_cast<const std::byte*>(call.inputs[0].data);
    auto* output = static_cast<std::byte*>(call.outputs[0].data);
    if (passes_.empty()) copy_bytes(from, call.outputs[0].bytes().size(), output);
    for (size_t i = 0; i < passes_.size(); ++i) {
      std::byte* into = i + 1 == passes_.size() ? output : scratch + i % 2 * second_place_;
      if (only_moves_) {
        pick(passes_[i], from, into);
      } else {
        interpolate(passes_[i], reinterpret_cast<const float*>(from), reinterpret_cast<float*>(into));
      }
      from = into;
    }
  }

 private:
  struct Pass {
    AxisFilter filter;
    AxisSplit split;
    /// The one source of each position, where elements are only moved.
    std::vector<uint32_t> picks;
  };

  void pick(const Pass& pass, const std::byte* from, std::byte* into) const {
    const size_t slice_bytes = pass.split.inner * width_;
    const GatheredSlices slices = {from, pass.split.length * slice_bytes, pass.picks, slice_bytes, into};
    pool_.parallel_for(pass.split.outer * pass.picks.size(), pass.split.inner,
                       [&](size_t begin, size_t end) { gather_slices(slices, begin, end); });
  }

  void interpolate(const Pass& pass, const float* x, float* y) const {
    const AxisSplit split = pass.split;
    const size_t size = pass.filter.size();
    if (split.inner == 1) {
      pool_.parallel_for(split.outer, 2 * size, [&](size_t begin, size_t end) {
        filter_lines(pass.filter, split.length, outside_, x, y, begin, end);
      });
    } else {
      pool_.parallel_for(split.outer * size, 2 * split.inner, [&](size_t begin, size_t end) {
        filter_rows(pass.filter, split, outside_, x, y, begin, end);
      });
    }
  }

  const ThreadPool& pool_;
  bool only_moves_;
  size_t width_;
  float outside_;
  std::vector<Pass> passes_;
  size_t second_place_ = 0;
};

}  // namespace

StepPointer make_resize_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("Resize")) return nullptr;
  if (op.input(0).dtype() != DType::float32 && !resize_only_moves(op.attributes())) return nullptr;
  return std::make_unique<ResizeStep>(op, pool);
}

}  // namespace firecrest
