#include "core/cpu/steps.h"
#include "core/kernels/ranking.h"
#include "core/kernels/simd.h"
#include "core/ops/suppression.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

/// Boxes that have been picked, one to a lane.
struct FourBoxes {
  void set(size_t lane, const Box& box) {
    // Lanes without a box have no area, and so hide nothing.
    if (lane == 0) *this = {};
    top[lane] = box.top;
    left[lane] = box.left;
    bottom[lane] = box.bottom;
    right[lane] = box.right;
    area[lane] = box.area();
  }

  bool hide(const Box& box, float threshold) const {
    using simd::at_least, simd::at_most, simd::splat;
    const F32x4 height = at_most(splat(box.bottom), bottom) - at_least(splat(box.top), top);
    const F32x4 width = at_most(splat(box.right), right) - at_least(splat(box.left), left);
    const F32x4 shared = height * width;
    const simd::I32x4 hides =
        (height > 0) & (width > 0) & (shared / (box.area() + area - shared) > threshold);
    return (hides[0] | hides[1] | hides[2] | hides[3]) != 0;
  }

  F32x4 top, left, bottom, right, area;
};

/// Takes candidates from a heap, so that those past the limit are never sorted.
class SuppressionStep final : public Step {
 public:
  size_t reshape(const KernelCall& call) override {
    const int64_t boxes = call.inputs[1].shape[2];
    kept_bytes_ = byte_size(DType::uint8, Ints{boxes / lanes + 1, sizeof(FourBoxes)});
    const int64_t bytes = kept_bytes_ + boxes * sizeof(Ranked) + call.inputs[1].count() * sizeof(uint32_t);
    return byte_size(DType::uint8, {&bytes, 1});
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const Suppression is(call);
    auto* kept = reinterpret_cast<FourBoxes*>(scratch);
    auto* heap = reinterpret_cast<Ranked*>(scratch + kept_bytes_);
    auto* selected = reinterpret_cast<uint32_t*>(heap + is.boxes);
    const auto comes_later = [](const Ranked& a, const Ranked& b) { return b < a; };
    size_t total = 0;
    for (size_t list = 0; list < is.images * is.classes; ++list) {
      const float* scores = is.scores + list * is.boxes;
      Ranked* end = heap;
      for (uint32_t index = 0; index < is.boxes; ++index) {
        if (is.admits(scores[index])) *end++ = {ranking_key(scores[index]), index};
      }
      std::make_heap(heap, end, comes_later);
      for (size_t count = 0; count < is.limit && end != heap;) {
        std::pop_heap(heap, end--, comes_later);
        const Box box = is.box(list / is.classes, end->index);
        const auto hide_it = [&](const FourBoxes& four) { return four.hide(box, is.overlap_threshold); };
        if (std::any_of(kept, kept + (count + lanes - 1) / lanes, hide_it)) continue;
        kept[count / lanes].set(count % lanes, box);
        ++count;
        selected[total++] = list * is.boxes + end->index;
      }
    }
    is.write(call, {selected, total});
  }

 private:
  size_t kept_bytes_ = 0;
};

}  // namespace

StepPointer make_suppression_step(const Operator& op, const ThreadPool& /*pool*/) {
  return op.is("NonMaxSuppression") ? std::make_unique<SuppressionStep>() : nullptr;
}

}  // namespace firecrest
