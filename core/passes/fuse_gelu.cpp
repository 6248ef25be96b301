#include <algorithm>
#include <array>
#include <numbers>

#include "core/passes/patterns.h"
#include "core/passes/rules.h"

namespace firecrest::rules {
namespace {

/// x / sqrt(2), as a quotient or as a product.
bool is_over_root_two(const Variable& value, const Variable& x) {
  if (const Operator* div = value.producer_if("Div")) {
    return &div->input("A") == &x && is_scalar_near(div->input("B"), x, std::numbers::sqrt2);
  }
  return std::ranges::any_of(either_order(value.producer(), "Mul"), [&](const auto& operands) {
    return operands.first == &x && is_scalar_near(*operands.second, x, 1 / std::numbers::sqrt2);
  });
}

/// 1 + erf(x / sqrt(2)).
bool is_gate(const Variable& value, const Variable& x) {
  return std::ranges::any_of(either_order(value.producer(), "Add"), [&](const auto& operands) {
    const Operator* erf = operands.first->producer_if("Erf");
    return erf && scalar_beside(*operands.second, x) == 1.0 && is_over_root_two(erf->input(0), x);
  });
}

}  // namespace

// x * 0.5 * (1 + erf(x / sqrt(2))), with the three factors in any order and grouping.
Replacement fuse_gelu(const Operator& mul, Builder& b) {
  if (!dtypes::floats.contains(mul.output().dtype())) return no_change;
  for (const auto& [product, third] : either_order(&mul, "Mul")) {
    for (const auto& [first, second] : either_order(product->producer(), "Mul")) {
      std::array factors = {first, second, third};
      for (size_t turn = 0; turn < factors.size(); ++turn) {
        const auto [x, half, gate] = factors;
        if (scalar_beside(*half, *x) == 0.5 && is_gate(*gate, *x)) return b.add("Gelu", {x});
        factors = {half, gate, x};
      }
    }
  }
  return no_change;
}

}  // namespace firecrest::rules
