#include "core/ops/registry.h"

#include <unordered_map>

#include "core/base/error.h"
#include "core/ops/activated_layers.h"
#include "core/ops/edition.h"
#include "core/ops/families.h"

namespace firecrest {
namespace {

using Family = void (*)(OpDefs&);

// clang-format off: a family to a line
/// A rule, an upgrade or a decomposition that a lean model can reach may build only these.
constexpr Family lean_families[] = {
    define_arithmetic,
    define_activations,
    define_logic,
    define_formula_chain,
    define_casts,
    define_views,
    define_shape_queries,
    define_sizes,
    define_generators,
    define_movement,
    define_slicing,
    define_padding,
    define_indexing,
    define_searches,
    define_recurrent,
    define_suppression,
    define_grid_sample,
    define_fourier,
    define_convolutions,
    define_pooling,
    define_matmuls,
    define_block_quantized,
    define_attention,
    define_group_query_attention,
    define_multi_head_attention,
    define_appending_attention,  // After the three that it copies.
    define_rotary,
    define_fused_attention,
    define_microsoft_activations,
    define_microsoft_layers,
    define_microsoft_norms,
    define_normalizations,
    define_reductions,
    define_masks,
    define_cumulative,
    define_einsum,
    define_resize,
    define_quantization,
    define_integer_products,
    define_quantized_elementwise,
    define_qlinear_products,
    define_qlinear_wrappers,
    define_scatters,
    define_random,
    define_control_flow,
    define_sequences,
    define_quantized_layers,  // After the layers whose ports it borrows.
    define_activated_layers,  // Likewise.
};

constexpr std::initializer_list<Family> full_families = {
    define_microsoft_group_norms,
    define_microsoft_nhwc_conv,
    define_rare_microsoft_activations,
    define_roi_pooling,
    define_deformations,
    define_subsets,
    define_spectral_weights,
    define_rare_formulas,
    define_rare_normalizations,
    define_rare_movement,
    define_lp_pooling,
    define_unfolding,
    define_determinant,
    define_losses,
    define_multinomial,
    define_experimental,
    define_optionals,
    define_sequence_map,
    define_tree_ensembles,
    define_linear_models,
    define_support_vector_machines,
    define_feature_preparation,
    define_encoders,
    define_maps,
    define_strings,
    define_ngrams,
    define_regular_expressions,
};
// clang-format on

struct Registry {
  OpDefs ops;
  std::unordered_map<std::string_view, const OpDef*> by_type;

  Registry() {
    for (const Family define : lean_families) define(ops);
    if constexpr (is_full_edition) {
      for (const Family define : full_families) define(ops);
    }
    for (const OpDef& op : ops) by_type.emplace(op.type, &op);
  }
};

const Registry& registry() {
  static const Registry instance;
  return instance;
}

}  // namespace

std::span<const OpDef> all_operators() { return registry().ops; }

bool has_all_operators() { return is_full_edition; }

const OpDef* find_operator(std::string_view domain, std::string_view name) {
  const std::string type = domain == microsoft_domain ? concat({domain, ".", name}) : std::string(name);
  const auto entry = registry().by_type.find(type);
  return entry != registry().by_type.end() && entry->second->domain == domain ? entry->second : nullptr;
}

const OpDef& operator_named(std::string_view type) {
  const auto entry = registry().by_type.find(type);
  if (entry == registry().by_type.end())
    fail(ErrorCode::invalid_edit, {"There is no operator named ", type, "."});
  return *entry->second;
}

}  // namespace firecrest
