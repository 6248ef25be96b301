#pragma once

#include <initializer_list>

#include "core/ops/builder.h"

// Formulas over a graph's variables, in which gradient rules are written. Each call adds operators.

namespace firecrest::gradients {

/// A variable, a number, or nothing. A number takes the dtype of the operands beside it.
class Value {
 public:
  Value() = default;
  Value(double number) : number_(number), is_number_(true) {}
  Value(Builder& b, Variable* variable) : b_(&b), variable_(variable) {}

  explicit operator bool() const { return variable_ != nullptr; }
  Variable* get() const { return variable_; }
  Variable* operator->() const { return variable_; }
  Builder& builder() const { return *b_; }

  /// These two refuse a value whose rank is unknown.
  const Dims& dims() const;
  int64_t rank() const;

  /// The sizes of the axes from `start` to before `end`, as an int64 list.
  Value sizes(int64_t start = 0, int64_t end = max_rank) const;
  /// The size of one axis, as a list of one.
  Value size(int64_t axis) const;
  /// An int64 list in the same graph.
  Value ints(const Ints& values) const;
  Value scalar(double number, DType dtype) const;

  Value cast(DType dtype) const;
  /// 16-bit floats as float32, and anything else as it is.
  Value widened() const;
  /// A 0 among the sizes is a size.
  Value reshape(const Value& sizes) const;
  Value reshape_like(const Value& other) const;
  Value transpose(const Ints& permutation) const;
  Value swap_axes(int64_t first, int64_t second) const;
  Value unsqueeze(int64_t axis) const;

 private:
  friend std::vector<Variable*> variables_of(std::initializer_list<Value> operands);

  Builder* b_ = nullptr;
  Variable* variable_ = nullptr;
  double number_ = 0;
  bool is_number_ = false;
};

using Operands = std::initializer_list<Value>;

/// Throws for a form of an operator that has no gradient. `form` ends the sentence "It has no gradient ...".
[[noreturn]] void refuse(std::string_view form);

/// A new operator's first output.
Value node(std::string_view type, Operands operands);
Value node(std::string_view type, Operands operands, const Attributes& attributes);
Value node(std::string_view type, Operands operands, std::string_view attribute, int64_t number);

Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator-(const Value& a);
Value operator<(const Value& a, const Value& b);
Value operator>(const Value& a, const Value& b);
Value operator<=(const Value& a, const Value& b);
Value operator>=(const Value& a, const Value& b);
Value operator&(const Value& a, const Value& b);
Value equal(const Value& a, const Value& b);
Value where(const Value& condition, const Value& a, const Value& b);

/// `a / b`, but 0 where both are 0: a pole that nothing depends on makes no NaN.
Value quotient(const Value& a, const Value& b);
/// Joins lists.
Value list(Operands parts);
/// 0, 1, ... below a count, which has one element and gives the dtype.
Value range(const Value& count);
Value filled(const Value& sizes, double number, DType dtype);
Value zeros_like(const Value& x);
/// Over these axes, which stay with a size of 1.
Value reduce(std::string_view type, const Value& x, const Ints& axes);

/// Sums the gradient of a result of shape `from` over all that broadcasting added to `x`. If `is_tiled`,
/// axes of any size may have been repeated.
Value sum_to(const Value& gradient, const std::optional<Dims>& from, const Value& x, bool is_tiled = false);

/// Sums all but axis 1 away.
Value sum_by_channel(const Value& x);

/// Adds the elements of `updates` at these row-major positions to zeros in the shape of `x`.
Value add_at(const Value& x, const Value& positions, const Value& updates);

}  // namespace firecrest::gradients
