#include "core/kernels/formula.h"
#include "core/ops/elementwise.h"

namespace firecrest {
namespace {

using namespace formula;
using MaybeDim = std::optional<Dim>;

/// Exporters spell `expand(-1, n)` as Where(Equal(sizes, -1), 1, sizes), which these two see through.
MaybeDim compare_sizes(DimSpan x) {
  if (x[0] == x[1]) return 1;
  return never_equal(x[0], x[1]) ? MaybeDim(0) : std::nullopt;
}

MaybeDim choose_size(DimSpan x) { return x[0].is_static() ? MaybeDim(x[x[0] != 0 ? 1 : 2]) : std::nullopt; }

}  // namespace

void define_logic(OpDefs& ops) {
  using dtypes::numbers;
  constexpr DTypeSet comparable = numbers | DType::boolean | DType::string;
  predicate(ops, "Equal", "A = B.", comparable)
      .formula(on_numbers([](auto a, auto b) { return a == b; }))
      .symbolic(compare_sizes);
  predicate(ops, "Less", "A < B.", numbers).formula(on_numbers([](auto a, auto b) { return a < b; }));
  predicate(ops, "Greater", "A > B.", numbers).formula(on_numbers([](auto a, auto b) { return a > b; }));
  predicate(ops, "LessOrEqual", "A <= B.", numbers).since(12).formula(on_numbers([](auto a, auto b) {
    return a <= b;
  }));
  predicate(ops, "GreaterOrEqual", "A >= B.", numbers).since(12).formula(on_numbers([](auto a, auto b) {
    return a >= b;
  }));
  binary(ops, "And", "Both A and B.", DType::boolean).formula(on_integers([](auto a, auto b) {
    return a & b;
  }));
  binary(ops, "Or", "A, B or both.", DType::boolean).formula(on_integers([](auto a, auto b) {
    return a | b;
  }));
  binary(ops, "Xor", "Just one of A and B.", DType::boolean).formula(on_integers([](auto a, auto b) {
    return a ^ b;
  }));
  unary(ops, "Not", "The opposite of X.", DType::boolean).formula(on_integers([](auto x) { return x ^ 1; }));
  elementwise(ops, "IsNaN", "Whether X is NaN.")
      .since(9)
      .input("X", dtypes::floats)
      .output("Y", DType::boolean)
      .formula(on_floats([](auto x) { return is_nan(x); }));
  elementwise(ops, "IsInf", "Whether X is an infinity of a sign that is asked for.")
      .since(10)
      .input("X", dtypes::floats)
      .output("Y", DType::boolean)
      .integer("detect_negative", 1)
      .integer("detect_positive", 1)
      .formula(on_floats([](auto x, auto negative, auto positive) {
        return select(abs(x) == HUGE_VAL, select(x < 0, negative, positive), 0) != 0;
      }));
  elementwise(ops, "Where", "X where the condition holds, and Y elsewhere.")
      .since(9)
      .input("condition", DType::boolean)
      .input("X", comparable)
      .input("Y", Like{"X"})
      .output("output", Like{"X"})
      .formula(on_numbers([](auto condition, auto x, auto y) { return select(condition != 0, x, y); }))
      .symbolic(choose_size);
}

}  // namespace firecrest
