#include "core/passes/patterns.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/convert.h"
#include "core/ops/movement.h"
#include "core/ops/reductions.h"
#include "core/shape/shape.h"

namespace firecrest {

std::vector<double> numbers_in(const Variable& constant) {
  return read_as<double>(constant.constant()->load().view());
}

bool broadcasts_into(const Variable& operand, const Variable& value) {
  if (operand.type().has_rank(0)) return true;
  if (!operand.shape() || !value.shape() || operand.shape()->size() > value.shape()->size()) return false;
  return std::equal(operand.shape()->rbegin(), operand.shape()->rend(), value.shape()->rbegin(),
                    [](Dim given, Dim size) { return given == 1 || given == size; });
}

std::optional<double> uniform_value(const Variable& value) {
  const Constant* constant = value.constant();
  if (!constant || constant->count() == 0 || constant->count() > max_inspected_elements ||
      !constant->has_arrived() || !(dtypes::numbers | DType::boolean).contains(value.dtype())) {
    return std::nullopt;
  }
  const std::vector<double> numbers = numbers_in(value);
  const auto is_like_first = [first = numbers[0]](double number) {
    return number == first && std::signbit(number) == std::signbit(first);
  };
  return std::ranges::all_of(numbers, is_like_first) ? std::optional(numbers[0]) : std::nullopt;
}

std::optional<double> scalar_beside(const Variable& value, const Variable& beside) {
  return broadcasts_into(value, beside) ? uniform_value(value) : std::nullopt;
}

bool is_read_once(const Variable& value) { return value.users().size() == 1 && !value.is_graph_output(); }

std::vector<std::pair<Variable*, Variable*>> either_order(const Operator* op, std::string_view op_type) {
  if (!op || !op->is(op_type) || op->inputs().size() != 2) return {};
  return {{&op->input(0), &op->input(1)}, {&op->input(1), &op->input(0)}};
}

std::optional<Ints> known_ints(const Variable* operand, Ints if_absent) {
  if (!operand) return if_absent;
  return operand->type().elements ? static_sizes(*operand->type().elements) : std::nullopt;
}

Ints leading_axes(size_t count) {
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::optional<std::vector<bool>> reduced_axes(const Operator& reduction) {
  const std::optional<Dims>& shape = reduction.input("data").shape();
  const std::optional<Ints> axes = known_ints(reduction.optional_input("axes"));
  if (!shape || !axes) return std::nullopt;
  return reduced_axes(reduction.attributes(), *axes, shape->size());
}

Ints permutation_of(const Operator& transpose) {
  return permutation_of(transpose.attributes(), transpose.input(0).shape()->size());
}

bool keeps_bytes(DimSpan shape, IntSpan permutation) {
  Ints moved(permutation.begin(), permutation.end());
  std::erase_if(moved, [&](int64_t axis) { return shape[axis] == 1; });
  return std::ranges::is_sorted(moved);
}

std::optional<Clamped> match_clamp(const Operator* op) {
  if (!op) return std::nullopt;
  const bool is_extreme = (op->is("Max") || op->is("Min")) && op->inputs().size() == 2;
  if ((!is_extreme && !op->is("Relu") && !op->is("Clip")) || op->output().dtype() != DType::float32)
    return std::nullopt;
  Clamped clamped{&op->input(0), op->is("Relu") ? 0 : -INFINITY, INFINITY};
  const auto read_bound = [&](size_t index, float& bound) {
    if (const Variable* operand = op->optional_input(index))
      bound = static_cast<float>(scalar_beside(*operand, *clamped.value).value_or(NAN));
  };
  read_bound(1, op->is("Min") ? clamped.high : clamped.low);
  read_bound(2, clamped.high);
  return clamped.low < clamped.high ? std::optional(clamped) : std::nullopt;
}

}  // namespace firecrest
