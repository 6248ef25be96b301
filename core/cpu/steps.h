#pragma once

#include <memory>

#include "core/cpu/thread_pool.h"
#include "core/runtime/backend.h"

// Each function makes the tuned step for an operator of one family, and lives in that family's file.
// It returns null for an operator of another family, or one that it has no kernel for.

namespace firecrest {

using StepPointer = std::unique_ptr<Step>;

StepPointer make_elementwise_step(const Operator& op, const ThreadPool& pool);
StepPointer make_cast_step(const Operator& op, const ThreadPool& pool);
StepPointer make_generator_step(const Operator& op, const ThreadPool& pool);
StepPointer make_movement_step(const Operator& op, const ThreadPool& pool);
StepPointer make_indexing_step(const Operator& op, const ThreadPool& pool);
StepPointer make_mask_step(const Operator& op, const ThreadPool& pool);
StepPointer make_cumulative_step(const Operator& op, const ThreadPool& pool);
StepPointer make_random_step(const Operator& op, const ThreadPool& pool);
StepPointer make_response_normalization_step(const Operator& op, const ThreadPool& pool);
StepPointer make_cache_update_step(const Operator& op, const ThreadPool& pool);
StepPointer make_search_step(const Operator& op, const ThreadPool& pool);
StepPointer make_recurrent_step(const Operator& op, const ThreadPool& pool);
StepPointer make_suppression_step(const Operator& op, const ThreadPool& pool);
StepPointer make_grid_sample_step(const Operator& op, const ThreadPool& pool);
StepPointer make_fourier_step(const Operator& op, const ThreadPool& pool);
StepPointer make_roi_align_step(const Operator& op, const ThreadPool& pool);
StepPointer make_deform_conv_step(const Operator& op, const ThreadPool& pool);
StepPointer make_compress_step(const Operator& op, const ThreadPool& pool);
StepPointer make_depthwise_step(const Operator& op, const ThreadPool& pool);
StepPointer make_convolution_step(const Operator& op, const ThreadPool& pool);
StepPointer make_transposed_convolution_step(const Operator& op, const ThreadPool& pool);
StepPointer make_resize_step(const Operator& op, const ThreadPool& pool);
StepPointer make_quantization_step(const Operator& op, const ThreadPool& pool);
StepPointer make_integer_product_step(const Operator& op, const ThreadPool& pool);
StepPointer make_bytes_step(const Operator& op, const ThreadPool& pool);
StepPointer make_pooling_step(const Operator& op, const ThreadPool& pool);
StepPointer make_planar_window_step(const Operator& op, const ThreadPool& pool);
StepPointer make_matmul_step(const Operator& op, const ThreadPool& pool);
StepPointer make_attention_step(const Operator& op, const ThreadPool& pool);
StepPointer make_block_quantized_step(const Operator& op, const ThreadPool& pool);
StepPointer make_normalization_step(const Operator& op, const ThreadPool& pool);
StepPointer make_tree_step(const Operator& op, const ThreadPool& pool);
StepPointer make_support_vector_step(const Operator& op, const ThreadPool& pool);
StepPointer make_encoder_step(const Operator& op, const ThreadPool& pool);
StepPointer make_ngram_step(const Operator& op, const ThreadPool& pool);
StepPointer make_reduction_step(const Operator& op, const ThreadPool& pool);

}  // namespace firecrest
