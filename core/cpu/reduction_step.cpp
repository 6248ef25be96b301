#include <algorithm>

#include "core/cpu/steps.h"
#include "core/ops/reductions.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// One pass for each run of neighbouring reduced axes, the innermost first. There is always at least one.
std::vector<AxisSplit> plan_passes(const KernelCall& call) {
  if (call.inputs[0].count() == 0) return {{call.outputs[0].count(), 0, 1}};
  const std::vector<bool> reduced = reduced_axes(call);
  Ints shape(call.inputs[0].shape.begin(), call.inputs[0].shape.end());
  std::vector<AxisSplit> passes;
  for (size_t end = shape.size(); end > 0; --end) {
    if (!reduced[end - 1] || shape[end - 1] == 1) continue;
    size_t begin = end - 1;
    while (begin > 0 && (reduced[begin - 1] || shape[begin - 1] == 1)) --begin;
    passes.push_back(AxisSplit::of(shape, begin, end));
    std::fill(shape.begin() + begin, shape.begin() + end, 1);
  }
  if (passes.empty()) passes.push_back({1, 1, call.inputs[0].count()});
  return passes;
}

/// What is left to do to partial results: they are magnitudes or squares already.
Fold fold_of_partials(Fold fold) {
  return fold == Fold::absolute_sum || fold == Fold::square_sum ? Fold::sum : fold;
}

class ReductionStep final : public Step {
 public:
  ReductionStep(Reduction reduction, DType dtype, const ThreadPool& pool)
      : reduction_(reduction), dtype_(dtype), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    passes_ = plan_passes(call);
    set_size_ = 1;
    for (const AxisSplit& pass : passes_) set_size_ *= pass.length;
    size_t scratch = 0;
    for (size_t i = 0; i + 1 < passes_.size(); ++i) scratch += result_bytes(passes_[i]);
    return scratch;
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const void* from = call.inputs[0].data;
    Fold fold = reduction_.fold;
    for (const AxisSplit& pass : std::span(passes_).first(passes_.size() - 1)) {
      reduce({fold}, pass, from, scratch);
      from = scratch;
      scratch += result_bytes(pass);
      fold = fold_of_partials(fold);
    }
    reduce({fold, reduction_.finish}, passes_.back(), from, call.outputs[0].data);
  }

 private:
  size_t result_bytes(const AxisSplit& pass) const { return pass.outer * pass.inner * bytes_of(dtype_); }

  void reduce(Reduction reduction, AxisSplit split, const void* x, void* y) const {
    pool_.parallel_for(split.strip_count(reduction_strip), split.strip_size(reduction_strip),
                       [&](size_t begin, size_t end) {
                         if (dtype_ == DType::float32) {
                           reduce_floats(reduction, set_size_, split, static_cast<const float*>(x),
                                         static_cast<float*>(y), begin, end);
                         } else if (dtype_ == DType::int32) {
                           reduce_integers(reduction.fold, split, static_cast<const int32_t*>(x),
                                           static_cast<int32_t*>(y), begin, end);
                         } else {
                           reduce_integers(reduction.fold, split, static_cast<const int64_t*>(x),
                                           static_cast<int64_t*>(y), begin, end);
                         }
                       });
  }

  Reduction reduction_;
  DType dtype_;
  const ThreadPool& pool_;
  std::vector<AxisSplit> passes_;
  double set_size_ = 1;
};

class ExtremeStep final : public Step {
 public:
  ExtremeStep(const Operator& op, const ThreadPool& pool)
      : extreme_{op.is("ArgMax"), op.attributes().flag("select_last_index")}, pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const size_t axis = resolve_axis(call.attributes.integer("axis"), call.inputs[0].rank());
    split_ = AxisSplit::of(call.inputs[0].shape, axis, axis + 1);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const TensorView& x = call.inputs[0];
    auto* indices = static_cast<int64_t*>(call.outputs[0].data);
    pool_.parallel_for(
        split_.strip_count(reduction_strip), split_.strip_size(reduction_strip),
        [&](size_t begin, size_t end) {
          if (x.dtype == DType::float32) {
            find_extremes(extreme_, split_, static_cast<const float*>(x.data), indices, begin, end);
          } else if (x.dtype == DType::int32) {
            find_extremes(extreme_, split_, static_cast<const int32_t*>(x.data), indices, begin, end);
          } else {
            find_extremes(extreme_, split_, static_cast<const int64_t*>(x.data), indices, begin, end);
          }
        });
  }

 private:
  Extreme extreme_;
  const ThreadPool& pool_;
  AxisSplit split_;
};

bool has_integer_kernel(Reduction reduction) {
  const Fold fold = reduction.fold;
  return reduction.finish == Finish::none &&
         (fold == Fold::sum || fold == Fold::product || fold == Fold::max || fold == Fold::min);
}

}  // namespace

StepPointer make_reduction_step(const Operator& op, const ThreadPool& pool) {
  const std::optional<Reduction> reduction = reduction_named(op.type());
  if (!reduction && !op.is("ArgMax") && !op.is("ArgMin")) return nullptr;
  const DType dtype = op.input(0).dtype();
  if (dtype != DType::float32 && !dtypes::indices.contains(dtype)) return nullptr;
  if (!reduction) return std::make_unique<ExtremeStep>(op, pool);
  if (dtype != DType::float32 && !has_integer_kernel(*reduction)) return nullptr;
  return std::make_unique<ReductionStep>(*reduction, dtype, pool);
}

}  // namespace firecrest
