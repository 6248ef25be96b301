#include "core/ops/registry.h"

#include <unordered_map>

#include "core/base/error.h"
#include "core/ops/families.h"

namespace firecrest {
namespace {

constexpr void (*families[])(OpDefs&) = {
    define_arithmetic,     define_activations,  define_logic,        define_casts,        define_views,
    define_shape_queries,  define_sizes,        define_generators,   define_movement,     define_slicing,
    define_padding,        define_indexing,     define_convolutions, define_pooling,      define_matmuls,
    define_normalizations, define_reductions,   define_resize,       define_quantization, define_scatters,
    define_random,         define_control_flow,
};

struct Registry {
  OpDefs ops;
  std::unordered_multimap<std::string_view, const OpDef*> by_name;

  Registry() {
    for (const auto define : families) define(ops);
    for (const OpDef& op : ops) by_name.emplace(op.name, &op);
  }
};

const Registry& registry() {
  static const Registry instance;
  return instance;
}

}  // namespace

std::span<const OpDef> all_operators() { return registry().ops; }

const OpDef* find_operator(std::string_view domain, std::string_view name) {
  for (auto [entry, end] = registry().by_name.equal_range(name); entry != end; ++entry) {
    if (entry->second->domain == domain) return entry->second;
  }
  return nullptr;
}

const OpDef& operator_named(std::string_view name) {
  for (const std::string_view domain : {std::string_view(), firecrest_domain}) {
    if (const OpDef* def = find_operator(domain, name)) return *def;
  }
  fail(ErrorCode::invalid_edit, {"There is no operator named ", name, "."});
}

}  // namespace firecrest
