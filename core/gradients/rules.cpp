#include "core/gradients/rules.h"

namespace firecrest::gradients {

Value Site::in(size_t input) const {
  const Value value = raw(input);
  return value && dtypes::floats.contains(value->dtype()) ? value.cast(g->dtype()) : value;
}

const BuiltInRule* find_rule(std::string_view type) {
  for (const auto family : {elementwise_rules, product_rules, window_rules, normalization_rules,
                            reduction_rules, movement_rules}) {
    for (const BuiltInRule& rule : family()) {
      if (rule.type == type) return &rule;
    }
  }
  return nullptr;
}

}  // namespace firecrest::gradients
