#include "core/onnx/vision_upgrades.h"

namespace firecrest::onnx {

// It only said whether Y might be left out.
void drop_output_sequence(Draft& draft) { draft.attributes.erase("output_sequence"); }

void top_k_count_to_input(Draft& draft) {
  if (const std::optional<int64_t> count = draft.take_integer("k"))
    draft.add_input(1, draft.builder().ints({*count}));
}

void roi_align_without_half_pixel(Draft& draft) {
  if (!draft.attributes.has("coordinate_transformation_mode"))
    draft.attributes.set("coordinate_transformation_mode", "output_half_pixel");
}

// The modes were bilinear and bicubic.
void grid_sample_modes_of_any_rank(Draft& draft) {
  const auto* mode = std::get_if<std::string>(draft.attributes.find("mode"));
  if (mode && mode->starts_with("bi")) draft.attributes.set("mode", mode->substr(2));
}

void dft_axis_to_input(Draft& draft) {
  const int64_t axis = draft.take_integer("axis").value_or(1);
  draft.add_input(2, draft.builder().scalar(static_cast<double>(axis), DType::int64));
}

}  // namespace firecrest::onnx
