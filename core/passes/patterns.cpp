#include "core/passes/patterns.h"

#include <cmath>
#include <numeric>

#include "core/base/convert.h"
#include "core/shape/shape.h"

namespace firecrest {

std::optional<double> scalar_beside(const Variable& value, const Variable& beside) {
  const Constant* constant = value.constant();
  if (!constant || constant->count() != 1) return std::nullopt;
  if (constant->shape().size() > (beside.shape() ? beside.shape()->size() : 0)) return std::nullopt;
  return read_as<double>(constant->load().view())[0];
}

bool is_scalar_near(const Variable& value, const Variable& beside, double expected) {
  const std::optional<double> number = scalar_beside(value, beside);
  return number && std::abs(*number - expected) <= 2e-7 * std::abs(expected);
}

std::vector<std::pair<Variable*, Variable*>> either_order(const Operator* op, std::string_view op_type) {
  if (!op || !op->is(op_type)) return {};
  return {{&op->input(0), &op->input(1)}, {&op->input(1), &op->input(0)}};
}

std::optional<std::vector<bool>> reduced_axes(const Operator& reduction) {
  const std::optional<Dims>& shape = reduction.input("data").shape();
  const Variable* operand = reduction.optional_input("axes");
  if (!shape || (operand && !operand->constant())) return std::nullopt;
  const Ints axes = operand ? read_as<int64_t>(operand->constant()->load().view()) : Ints();
  if (axes.empty())
    return std::vector<bool>(shape->size(), !reduction.attributes().flag("noop_with_empty_axes"));
  std::vector<bool> reduced(shape->size());
  for (const int64_t axis : axes) reduced[resolve_axis(axis, shape->size())] = true;
  return reduced;
}

Ints permutation_of(const Operator& transpose) {
  const size_t rank = transpose.input(0).shape()->size();
  Ints permutation(rank);
  std::iota(permutation.rbegin(), permutation.rend(), 0);
  if (transpose.attributes().has("perm")) permutation = transpose.attributes().ints("perm");
  for (int64_t& axis : permutation) axis = static_cast<int64_t>(resolve_axis(axis, rank));
  return permutation;
}

}  // namespace firecrest
