#pragma once

#include "core/onnx/draft.h"

// Rows of the table in upgrades.cpp, for the recurrent, searching, sampling and signal operators.

namespace firecrest::onnx {

void drop_output_sequence(Draft& draft);
void top_k_count_to_input(Draft& draft);
void roi_align_without_half_pixel(Draft& draft);
void grid_sample_modes_of_any_rank(Draft& draft);
void dft_axis_to_input(Draft& draft);

}  // namespace firecrest::onnx
