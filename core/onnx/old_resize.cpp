#include <algorithm>

#include "core/base/convert.h"
#include "core/onnx/old_forms.h"

namespace firecrest::onnx {
namespace {

bool never_shrinks(const Variable& scales) {
  if (!scales.constant() || scales.dtype() != DType::float32) return false;
  return std::ranges::all_of(read_as<double>(scales.constant()->load().view()),
                             [](double scale) { return scale >= 1; });
}

}  // namespace

void upsample_scales_as_list(Draft& draft) {
  const float height = draft.take_real("height_scale").value_or(0);
  const float width = draft.take_real("width_scale").value_or(0);
  if (!draft.attributes.has("scales")) draft.attributes.set("scales", Floats{1, 1, height, width});
}

void upsample_scales_to_input(Draft& draft) {
  const auto* scales = std::get_if<Floats>(draft.attributes.find("scales"));
  if (!scales) return;
  const std::vector<double> values(scales->begin(), scales->end());
  draft.add_input(
      1, draft.builder().constant(Constant(make_tensor(DType::float32, {std::ssize(values)}, values))));
  draft.attributes.erase("scales");
}

// The corners of the first pixels were aligned. The nearest pixel was found by rounding down along an axis
// that grows, and up along one that shrinks.
void resize_from_corner(Draft& draft) {
  Variable& scales = draft.input(1);
  draft.inputs = {&draft.input(0), nullptr, &scales};
  draft.attributes.set("coordinate_transformation_mode", "asymmetric").set("nearest_mode", "floor");
  const auto* mode = std::get_if<std::string>(draft.attributes.find("mode"));
  if (mode && mode->ends_with("linear")) {
    draft.attributes.set("mode", "linear");
  } else if (draft.opset == 10 && !never_shrinks(scales)) {
    Builder b = draft.builder();
    Variable& one = b.scalar(1, DType::float32);
    draft.inputs[0] = &b.add("Resize", {&draft.input(0), nullptr, &b.add("Min", {&scales, &one})},
                             Attributes(draft.attributes).set("nearest_mode", "ceil"));
    draft.inputs[2] = &b.add("Max", {&scales, &one});
  }
}

}  // namespace firecrest::onnx
