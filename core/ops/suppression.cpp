#include "core/ops/suppression.h"

#include <array>

#include "core/graph/late_values.h"
#include "core/kernels/ranking.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/single_size.h"

namespace firecrest {
namespace {

void infer_suppression(Inference& in) {
  const Dims& scores = in.shape(1);
  require_shape("boxes", in.shape(0), {scores[0], scores[2], 4});
  for (const size_t input : {2, 3, 4}) {
    if (in.has(input)) require_single(in, input);
  }
  in.set_shape({Dim::unknown(), 3});
}

bool overlap_beyond(const Box& a, const Box& b, float threshold) {
  const Box shared = {std::max(a.top, b.top), std::max(a.left, b.left), std::min(a.bottom, b.bottom),
                      std::min(a.right, b.right)};
  if (shared.bottom <= shared.top || shared.right <= shared.left) return false;
  return shared.area() / (a.area() + b.area() - shared.area()) > threshold;
}

void suppress(const KernelCall& call) {
  const Suppression is(call);
  std::vector<uint32_t> selected;
  std::vector<Ranked> order(is.boxes);
  for (size_t list = 0; list < is.images * is.classes; ++list) {
    const float* scores = is.scores + list * is.boxes;
    for (uint32_t index = 0; index < is.boxes; ++index) order[index] = {ranking_key(scores[index]), index};
    std::partial_sort(order.begin(), order.end(), order.end());
    const size_t first = selected.size();
    const auto box = [&](size_t position) { return is.box(list / is.classes, position % is.boxes); };
    for (const Ranked& candidate : order) {
      const auto hides_it = [&](uint32_t kept) {
        return overlap_beyond(box(candidate.index), box(kept), is.overlap_threshold);
      };
      if (selected.size() - first < is.limit && is.admits(scores[candidate.index]) &&
          std::ranges::none_of(std::span(selected).subspan(first), hides_it))
        selected.push_back(list * is.boxes + candidate.index);
    }
  }
  is.write(call, selected);
}

}  // namespace

Suppression::Suppression(const KernelCall& call)
    : coordinates(static_cast<const float*>(call.inputs[0].data)),
      scores(static_cast<const float*>(call.inputs[1].data)),
      images(call.inputs[1].shape[0]),
      classes(call.inputs[1].shape[1]),
      boxes(call.inputs[1].shape[2]),
      has_centers(call.attributes.flag("center_point_box")) {
  if (call.inputs[2].present()) limit = std::clamp<int64_t>(call.inputs[2].elements<int64_t>()[0], 0, boxes);
  if (call.inputs[3].present()) overlap_threshold = call.inputs[3].elements<float>()[0];
  if (call.inputs[4].present()) score_threshold = call.inputs[4].elements<float>()[0];
  if (!(overlap_threshold >= 0 && overlap_threshold <= 1))
    reject({"The iou_threshold must lie between 0 and 1."});
}

Box Suppression::box(size_t image, size_t index) const {
  const float* at = coordinates + 4 * (image * boxes + index);
  if (has_centers) return {at[1] - at[3] / 2, at[0] - at[2] / 2, at[1] + at[3] / 2, at[0] + at[2] / 2};
  // Any two opposite corners will do.
  return {std::min(at[0], at[2]), std::min(at[1], at[3]), std::max(at[0], at[2]), std::max(at[1], at[3])};
}

void Suppression::write(const KernelCall& call, std::span<const uint32_t> selected) const {
  const std::array<int64_t, 2> shape = {std::ssize(selected), 3};
  auto* into = static_cast<int64_t*>(call.late->allocate_output(0, shape).data);
  for (const uint32_t position : selected) {
    *into++ = position / boxes / classes;
    *into++ = position / boxes % classes;
    *into++ = position % boxes;
  }
}

void define_suppression(OpDefs& ops) {
  ops.emplace_back("NonMaxSuppression",
                   "Picks each class's best boxes, passing over those that overlap a better one.")
      .since(10)
      .input("boxes", DType::float32)
      .input("scores", DType::float32)
      .rank(3)
      .input("max_output_boxes_per_class", DType::int64)
      .optional()
      .input("iou_threshold", DType::float32)
      .optional()
      .input("score_threshold", DType::float32)
      .optional()
      .output("selected_indices", DType::int64)
      .integer("center_point_box", 0)
      .shapes_from_running()
      .infer(infer_suppression)
      .reference(suppress);
}

}  // namespace firecrest
