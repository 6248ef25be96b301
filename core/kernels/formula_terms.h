#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/kernels/element_loops.h"

// A formula that is run on terms computes nothing. It writes down what it would do, for a shader to repeat.

namespace firecrest::formula {

struct TermDefinition {
  static constexpr int32_t no_operand = -1;

  /// "constant", "input", or the name of a function of the vocabulary. A predicate gives 1 or 0.
  std::string_view function;
  /// The positions of earlier terms.
  std::array<int32_t, max_formula_operands> operands = {no_operand, no_operand, no_operand};
  /// A constant's value, or an input's position.
  float value = 0;
};

/// Collects the terms that this thread makes while it lives.
class Recording {
 public:
  Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  std::vector<TermDefinition> terms;
};

class Term {
 public:
  /// As a function: the one of the C library that the operator is named after.
  static constexpr const char* namesake = "namesake";

  Term() noexcept : position_(TermDefinition::no_operand) {}
  Term(double constant);
  static Term input(size_t position);
  static Term call(const char* function, Term a, Term b = {}, Term c = {});

  int32_t position() const { return position_; }
  /// Of a constant.
  float value() const;

 private:
  static Term record(const TermDefinition& definition);

  int32_t position_;
};

inline Term operator-(Term x) { return Term::call("negate", x); }
inline Term operator~(Term x) { return Term::call("invert", x); }
inline Term operator+(Term a, Term b) { return Term::call("add", a, b); }
inline Term operator-(Term a, Term b) { return Term::call("subtract", a, b); }
inline Term operator*(Term a, Term b) { return Term::call("multiply", a, b); }
inline Term operator/(Term a, Term b) { return Term::call("divide", a, b); }
inline Term operator&(Term a, Term b) { return Term::call("and", a, b); }
inline Term operator|(Term a, Term b) { return Term::call("or", a, b); }
inline Term operator^(Term a, Term b) { return Term::call("xor", a, b); }
inline Term operator==(Term a, Term b) { return Term::call("equal", a, b); }
inline Term operator!=(Term a, Term b) { return Term::call("unequal", a, b); }
inline Term operator<(Term a, Term b) { return Term::call("less", a, b); }
inline Term operator<=(Term a, Term b) { return Term::call("less_or_equal", a, b); }
inline Term operator>(Term a, Term b) { return b < a; }
inline Term operator>=(Term a, Term b) { return b <= a; }

inline Term select(Term condition, Term if_true, Term otherwise) {
  return Term::call("select", condition, if_true, otherwise);
}
inline bool is_set(Term attribute) { return attribute.value() != 0; }
/// A shader compiler may take `x != x` to be false.
inline Term is_nan(Term x) { return Term::call("is_nan", x); }

inline Term abs(Term x) { return Term::call("abs", x); }
inline Term ceil(Term x) { return Term::call("ceil", x); }
inline Term cos(Term x) { return Term::call("cos", x); }
inline Term erf(Term x) { return Term::call("erf", x); }
inline Term exp(Term x) { return Term::call("exp", x); }
inline Term expm1(Term x) { return Term::call("expm1", x); }
inline Term floor(Term x) { return Term::call("floor", x); }
inline Term fmod(Term a, Term b) { return Term::call("remainder", a, b); }
inline Term log(Term x) { return Term::call("log", x); }
inline Term log1p(Term x) { return Term::call("log1p", x); }
inline Term nearbyint(Term x) { return Term::call("round", x); }
inline Term pow(Term a, Term b) { return Term::call("power", a, b); }
inline Term shift_left(Term x, Term distance) { return Term::call("shift_left", x, distance); }
inline Term shift_right(Term x, Term distance) { return Term::call("shift_right", x, distance); }
inline Term sin(Term x) { return Term::call("sin", x); }
inline Term sqrt(Term x) { return Term::call("sqrt", x); }
inline Term tanh(Term x) { return Term::call("tanh", x); }

}  // namespace firecrest::formula
