#pragma once

#include "core/ops/builder.h"

// Every rule, grouped by the file that holds it. pipeline.cpp puts them in order.

namespace firecrest::rules {

// folding.cpp
Replacement fold_shape_arithmetic(const Operator& op, Builder& b);
Replacement fold_constants(const Operator& op, Builder& b);
Replacement fold_constants_without_growth(const Operator& op, Builder& b);

// bodies.cpp
Replacement inline_taken_branch(const Operator& op, Builder& b);
Replacement move_constants_into_bodies(const Operator& op, Builder& b);
Replacement specialize_bodies(const Operator& op, Builder& b);
Replacement drop_unread_results(const Operator& op, Builder& b);
Replacement drop_unused_captures(const Operator& op, Builder& b);

// simplify.cpp
Replacement remove_no_op(const Operator& op, Builder& b);
Replacement merge_transposes(const Operator& outer, Builder& b);
Replacement expand_composite(const Operator& op, Builder& b);
Replacement split_variadic(const Operator& op, Builder& b);
Replacement square_by_multiplying(const Operator& op, Builder& b);
Replacement transpose_as_view(const Operator& op, Builder& b);

// fuse_layers.cpp
Replacement make_linear(const Operator& op, Builder& b);
Replacement batch_norm_as_scale_and_shift(const Operator& op, Builder& b);
Replacement fuse_scale(const Operator& mul, Builder& b);
Replacement fuse_bias(const Operator& add, Builder& b);
Replacement fuse_residual(const Operator& add, Builder& b);
Replacement fuse_clamp(const Operator& op, Builder& b);

// fuse_layer_norm.cpp
Replacement fuse_layer_norm(const Operator& div, Builder& b);
Replacement fuse_layer_norm_affine(const Operator& op, Builder& b);

// fuse_gelu.cpp
Replacement fuse_gelu(const Operator& mul, Builder& b);

// layout.cpp
Replacement window_to_channels_last(const Operator& op, Builder& b);
Replacement sink_through_elementwise(const Operator& op, Builder& b);
Replacement sink_through_concat(const Operator& op, Builder& b);
Replacement sink_through_reduction(const Operator& op, Builder& b);

}  // namespace firecrest::rules
