#pragma once

#include <vector>

#include "core/graph/op_def.h"

// Each function appends one family's definitions and lives in the file of that name.

namespace firecrest {

using OpDefs = std::vector<OpDef>;

void define_arithmetic(OpDefs& ops);
void define_activations(OpDefs& ops);
void define_logic(OpDefs& ops);
void define_formula_chain(OpDefs& ops);
void define_casts(OpDefs& ops);
void define_views(OpDefs& ops);
void define_shape_queries(OpDefs& ops);
void define_sizes(OpDefs& ops);
void define_generators(OpDefs& ops);
void define_movement(OpDefs& ops);
void define_slicing(OpDefs& ops);
void define_padding(OpDefs& ops);
void define_indexing(OpDefs& ops);
void define_searches(OpDefs& ops);
void define_recurrent(OpDefs& ops);
void define_suppression(OpDefs& ops);
void define_grid_sample(OpDefs& ops);
void define_fourier(OpDefs& ops);
void define_roi_pooling(OpDefs& ops);
void define_deformations(OpDefs& ops);
void define_subsets(OpDefs& ops);
void define_spectral_weights(OpDefs& ops);
void define_convolutions(OpDefs& ops);
void define_pooling(OpDefs& ops);
/// In pooling.cpp.
void define_lp_pooling(OpDefs& ops);
void define_resize(OpDefs& ops);
void define_quantization(OpDefs& ops);
void define_integer_products(OpDefs& ops);
void define_quantized_elementwise(OpDefs& ops);
void define_qlinear_products(OpDefs& ops);
void define_qlinear_wrappers(OpDefs& ops);
void define_quantized_layers(OpDefs& ops);
void define_scatters(OpDefs& ops);
void define_random(OpDefs& ops);
/// In random.cpp.
void define_multinomial(OpDefs& ops);
void define_matmuls(OpDefs& ops);
void define_block_quantized(OpDefs& ops);
void define_attention(OpDefs& ops);
void define_group_query_attention(OpDefs& ops);
void define_multi_head_attention(OpDefs& ops);
/// In attention_core.cpp.
void define_appending_attention(OpDefs& ops);
void define_rotary(OpDefs& ops);
void define_fused_attention(OpDefs& ops);
void define_microsoft_activations(OpDefs& ops);
void define_microsoft_layers(OpDefs& ops);
void define_microsoft_norms(OpDefs& ops);
// The rare operators of those three files.
void define_microsoft_group_norms(OpDefs& ops);
void define_microsoft_nhwc_conv(OpDefs& ops);
void define_rare_microsoft_activations(OpDefs& ops);

void define_normalizations(OpDefs& ops);
void define_reductions(OpDefs& ops);
void define_masks(OpDefs& ops);
void define_cumulative(OpDefs& ops);
void define_einsum(OpDefs& ops);
void define_rare_formulas(OpDefs& ops);
void define_rare_normalizations(OpDefs& ops);
void define_rare_movement(OpDefs& ops);
void define_unfolding(OpDefs& ops);
void define_determinant(OpDefs& ops);
void define_losses(OpDefs& ops);
void define_experimental(OpDefs& ops);
void define_control_flow(OpDefs& ops);
void define_sequences(OpDefs& ops);
void define_optionals(OpDefs& ops);
void define_sequence_map(OpDefs& ops);
void define_tree_ensembles(OpDefs& ops);
void define_linear_models(OpDefs& ops);
void define_support_vector_machines(OpDefs& ops);
void define_feature_preparation(OpDefs& ops);
void define_encoders(OpDefs& ops);
void define_maps(OpDefs& ops);
void define_strings(OpDefs& ops);
void define_ngrams(OpDefs& ops);
void define_regular_expressions(OpDefs& ops);

}  // namespace firecrest
