#pragma once

#include "core/onnx/draft.h"

// Upgrades that the table in upgrades.cpp calls, grouped by the file that holds them.

namespace firecrest::onnx {

/// A float attribute as a scalar of the first input's dtype.
Variable& scalar_like_data(const Draft& draft, float value);

// old_normalizations.cpp
void choose_training_mode(Draft& draft);
void normalize_per_activation(Draft& draft);
void softmax_over_trailing_axes(Draft& draft);
void repeat_group_parameters(Draft& draft);
void standardize_by_flags(Draft& draft);
void whole_norm_order(Draft& draft);

// old_resize.cpp
void upsample_scales_as_list(Draft& draft);
void upsample_scales_to_input(Draft& draft);
void resize_from_corner(Draft& draft);

}  // namespace firecrest::onnx
