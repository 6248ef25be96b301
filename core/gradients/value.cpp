#include "core/gradients/value.h"

#include <algorithm>

#include "core/passes/patterns.h"
#include "core/shape/shape.h"

namespace firecrest::gradients {
namespace {

Builder& builder_of(Operands operands) { return std::ranges::find_if(operands, &Value::get)->builder(); }

/// Only a run tells the axes, and so it ends a segment of the plan.
Value sum_to_any_rank(const Value& gradient, const Value& x) {
  const Value missing = gradient.sizes().sizes() - x.sizes().sizes();
  const Value is_single = equal(list({filled(missing, 1, DType::int64), x.sizes()}), 1);
  const Value axes = node("NonZero", {is_single}).reshape(x.ints({-1}));
  return node("ReduceSum", {gradient, axes}, "noop_with_empty_axes", 1).reshape_like(x);
}

}  // namespace

std::vector<Variable*> variables_of(Operands operands) {
  const Value* typed = std::ranges::find_if(
      operands, [](const Value& operand) { return operand && operand->dtype() != DType::boolean; });
  std::vector<Variable*> variables;
  for (const Value& operand : operands)
    variables.push_back(operand.is_number_ ? typed->scalar(operand.number_, (*typed)->dtype()).get()
                                           : operand.get());
  return variables;
}

void refuse(std::string_view form) { fail(ErrorCode::invalid_edit, {"It has no gradient ", form, "."}); }

Value node(std::string_view type, Operands operands, const Attributes& attributes) {
  Builder& b = builder_of(operands);
  return {b, &b.add(type, variables_of(operands), attributes)};
}

Value node(std::string_view type, Operands operands) { return node(type, operands, Attributes()); }

Value node(std::string_view type, Operands operands, std::string_view attribute, int64_t number) {
  return node(type, operands, Attributes().set(attribute, number));
}

const Dims& Value::dims() const {
  if (!variable_->shape()) refuse("where the rank of an operand is unknown");
  return *variable_->shape();
}

int64_t Value::rank() const { return std::ssize(dims()); }

Value Value::sizes(int64_t start, int64_t end) const {
  Attributes bounds;
  if (start != 0) bounds.set("start", start);
  if (end != static_cast<int64_t>(max_rank)) bounds.set("end", end);
  return node("Shape", {*this}, bounds);
}

Value Value::size(int64_t axis) const { return {*b_, &b_->size_of(*variable_, axis)}; }
Value Value::ints(const Ints& values) const { return {*b_, &b_->ints(values)}; }
Value Value::scalar(double number, DType dtype) const { return {*b_, &b_->scalar(number, dtype)}; }
Value Value::cast(DType dtype) const { return {*b_, &b_->cast(*variable_, dtype)}; }

Value Value::widened() const {
  const bool is_narrow = variable_ && (DType::float16 | DType::bfloat16).contains(variable_->dtype());
  return is_narrow ? cast(DType::float32) : *this;
}

Value Value::reshape(const Value& sizes) const { return node("Reshape", {*this, sizes}, "allowzero", 1); }

Value Value::reshape_like(const Value& other) const {
  return other->shape() && other->shape() == variable_->shape() ? *this : reshape(other.sizes());
}

Value Value::transpose(const Ints& permutation) const {
  return std::ranges::is_sorted(permutation) ? *this : Value(*b_, &b_->transpose(*variable_, permutation));
}

Value Value::swap_axes(int64_t first, int64_t second) const {
  Ints permutation = leading_axes(rank());
  std::swap(permutation[resolve_axis(first, rank())], permutation[resolve_axis(second, rank())]);
  return transpose(permutation);
}

Value Value::unsqueeze(int64_t axis) const { return {*b_, &b_->unsqueeze(*variable_, {axis})}; }

Value operator+(const Value& a, const Value& b) { return node("Add", {a, b}); }
Value operator-(const Value& a, const Value& b) { return node("Sub", {a, b}); }
Value operator*(const Value& a, const Value& b) { return node("Mul", {a, b}); }
Value operator/(const Value& a, const Value& b) { return node("Div", {a, b}); }
Value operator-(const Value& a) { return node("Neg", {a}); }
Value operator<(const Value& a, const Value& b) { return node("Less", {a, b}); }
Value operator>(const Value& a, const Value& b) { return node("Greater", {a, b}); }
Value operator<=(const Value& a, const Value& b) { return node("LessOrEqual", {a, b}); }
Value operator>=(const Value& a, const Value& b) { return node("GreaterOrEqual", {a, b}); }
Value operator&(const Value& a, const Value& b) { return node("And", {a, b}); }
Value equal(const Value& a, const Value& b) { return node("Equal", {a, b}); }
Value where(const Value& condition, const Value& a, const Value& b) {
  return node("Where", {condition, a, b});
}

// Changing the divisor, rather than the result, leaves the second derivatives right.
Value quotient(const Value& a, const Value& b) { return a / where(equal(a, 0) & equal(b, 0), 1, b); }

Value list(Operands parts) { return node("Concat", parts, "axis", 0); }
Value range(const Value& count) { return node("Range", {0, count.reshape(count.ints({})), 1}); }

Value filled(const Value& sizes, double number, DType dtype) {
  return node("Expand", {sizes.scalar(number, dtype), sizes});
}

Value zeros_like(const Value& x) { return filled(x.sizes(), 0, x->dtype()); }

Value reduce(std::string_view type, const Value& x, const Ints& axes) {
  return axes.empty() ? x : node(type, {x, x.ints(axes)});
}

Value sum_to(const Value& gradient, const std::optional<Dims>& from, const Value& x, bool is_tiled) {
  if (!is_tiled && (!from || !x->shape())) return sum_to_any_rank(gradient, x);
  const Dims& own = x.dims();
  if (from == own) return gradient;
  const int64_t added = std::ssize(*from) - x.rank();
  // An axis that may or may not have been repeated is split into the repeats and its own size.
  std::vector<Variable*> sizes;
  Ints summed;
  for (int64_t axis = 0; axis < std::ssize(*from); ++axis) {
    const Dim size = axis < added ? 1 : own[axis - added];
    const bool is_kept = size == (*from)[axis] || (!is_tiled && never_equal(size, 1));
    if (!is_kept) summed.push_back(std::ssize(sizes));
    Value whole = gradient.size(axis);
    if (!is_kept && size != 1) {
      const Value part = x.size(axis - added);
      sizes.push_back((whole / node("Max", {part, 1})).get());
      whole = part;
    }
    sizes.push_back(whole.get());
  }
  Value sum = gradient;
  if (sizes.size() > from->size()) sum = sum.reshape({x.builder(), &x.builder().concat(sizes, 0)});
  if (!summed.empty()) sum = node("ReduceSum", {sum, x.ints(summed)}, "keepdims", 0);
  return sum->type().has_rank(own.size()) ? sum : sum.reshape_like(x);
}

Value sum_by_channel(const Value& x) {
  if (x.rank() == 1) return node("ReduceSum", {x});
  Ints axes = leading_axes(x.rank());
  axes.erase(axes.begin() + 1);
  return node("ReduceSum", {x, x.ints(axes)}, "keepdims", 0);
}

Value add_at(const Value& x, const Value& positions, const Value& updates) {
  const Value flat = x.ints({-1});
  const Value zeros = filled(node("Size", {x}).unsqueeze(0), 0, updates->dtype());
  return node("ScatterElements", {zeros, positions.reshape(flat), updates.reshape(flat)},
              {{"reduction", "add"}})
      .reshape_like(x);
}

}  // namespace firecrest::gradients
