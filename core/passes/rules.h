#pragma once

#include "core/ops/builder.h"

// Every rule, grouped by the file that holds it. pipeline.cpp puts them in order.

namespace firecrest::rules {

// folding.cpp
Replacement fold_shape_arithmetic(const Operator& op, Builder& b);
Replacement fold_constants(const Operator& op, Builder& b);
using InputTest = bool (*)(const Operator&, size_t input);
/// Folds only what leads to the inputs that pass the test, however much it grows.
Replacement fold_weights(const Operator& op, Builder& b, InputTest takes_weights);
Replacement fold_constants_without_growth(const Operator& op, Builder& b);

// bodies.cpp
Replacement inline_taken_branch(const Operator& op, Builder& b);
Replacement move_constants_into_bodies(const Operator& op, Builder& b);
Replacement specialize_bodies(const Operator& op, Builder& b);
Replacement drop_unread_results(const Operator& op, Builder& b);
Replacement drop_unused_captures(const Operator& op, Builder& b);

// containers.cpp
Replacement split_into_known_pieces(const Operator& op, Builder& b);
Replacement read_slices_in_place(const Operator& op, Builder& b);
Replacement use_known_items(const Operator& op, Builder& b);
Replacement open_known_optional(const Operator& op, Builder& b);

// simplify.cpp
Replacement remove_no_op(const Operator& op, Builder& b);
Replacement drop_empty_operands(const Operator& op, Builder& b);
Replacement merge_casts(const Operator& outer, Builder& b);
Replacement merge_views(const Operator& outer, Builder& b);
Replacement merge_transposes(const Operator& outer, Builder& b);
Replacement transpose_into_gemm(const Operator& op, Builder& b);
Replacement expand_composite(const Operator& op, Builder& b);
Replacement split_variadic(const Operator& op, Builder& b);
Replacement transpose_as_view(const Operator& op, Builder& b);

// expand_einsum.cpp
Replacement expand_einsum(const Operator& op, Builder& b);

// algebra.cpp
Replacement remove_neutral_operand(const Operator& op, Builder& b);
Replacement remove_repeated_operand(const Operator& op, Builder& b);
Replacement merge_unary_pair(const Operator& outer, Builder& b);
Replacement absorb_negation(const Operator& op, Builder& b);
Replacement merge_clamps(const Operator& op, Builder& b);
Replacement simplify_where(const Operator& op, Builder& b);
Replacement replace_small_power(const Operator& op, Builder& b);
Replacement divide_by_multiplying(const Operator& op, Builder& b);

// fuse_layers.cpp
Replacement make_linear(const Operator& op, Builder& b);
Replacement fuse_residual(const Operator& add, Builder& b);
Replacement fuse_clamp(const Operator& op, Builder& b);

// fuse_affine.cpp
Replacement batch_norm_as_scale_and_shift(const Operator& op, Builder& b);
Replacement fuse_affine_after(const Operator& op, Builder& b);
Replacement fuse_affine_before(const Operator& op, Builder& b);

// fuse_padding.cpp
Replacement fuse_padding(const Operator& op, Builder& b);

// fuse_norms.cpp
Replacement fuse_layer_norm(const Operator& op, Builder& b);
Replacement fuse_rms_norm(const Operator& op, Builder& b);
Replacement fuse_norm_affine(const Operator& op, Builder& b);

// fuse_activations.cpp
Replacement fuse_gated_activation(const Operator& op, Builder& b);
Replacement fuse_hard_sigmoid(const Operator& op, Builder& b);

// fuse_quantized_products.cpp
Replacement make_quantized_product(const Operator& op, Builder& b);
Replacement fuse_integer_scale(const Operator& op, Builder& b);
Replacement extend_quantized_product(const Operator& op, Builder& b);

// fuse_quantized_elements.cpp
Replacement tabulate_bytes(const Operator& op, Builder& b);
Replacement quantize_before_picking(const Operator& op, Builder& b);
Replacement fuse_quantized_add(const Operator& op, Builder& b);
Replacement gather_before_dequantizing(const Operator& op, Builder& b);

// fuse_attention.cpp
Replacement fuse_attention(const Operator& op, Builder& b);
Replacement transpose_into_attention(const Operator& op, Builder& b);
Replacement fuse_rotation(const Operator& op, Builder& b);

// fuse_chains.cpp
Replacement fuse_chain(const Operator& op, Builder& b);

// layout.cpp
Replacement window_to_channels_last(const Operator& op, Builder& b);
Replacement global_pool_as_reduction(const Operator& op, Builder& b);
Replacement measure_before_transpose(const Operator& op, Builder& b);

}  // namespace firecrest::rules
