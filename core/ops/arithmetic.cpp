#include "core/graph/graph.h"
#include "core/kernels/formula.h"
#include "core/ops/builder.h"
#include "core/ops/elementwise.h"

namespace firecrest {
namespace {

using namespace formula;
using MaybeDim = std::optional<Dim>;

constexpr auto plus = [](auto a, auto b) { return a + b; };

/// Integer Div truncates, which is flooring only where neither side is negative.
MaybeDim divide_sizes(DimSpan x) {
  if (!x[0].is_never_negative() || !x[1].is_never_negative() || x[1] == 0) return std::nullopt;
  return floor_div(x[0], x[1]);
}

Replacement mean_as_sum(const Operator& op, Builder& b) {
  Variable& sum = b.add("Sum", {op.inputs().begin(), op.inputs().end()});
  return b.add("Div", {&sum, &b.scalar(static_cast<double>(op.inputs().size()), sum.dtype())});
}

void define_operations(OpDefs& ops) {
  using dtypes::floats, dtypes::numbers;
  binary(ops, "Add", "A + B.", numbers).formula(on_numbers(plus)).symbolic([](DimSpan x) -> MaybeDim {
    return x[0] + x[1];
  });
  binary(ops, "Sub", "A - B.", numbers)
      .formula(on_numbers([](auto a, auto b) { return a - b; }))
      .symbolic([](DimSpan x) -> MaybeDim { return x[0] - x[1]; });
  binary(ops, "Mul", "A * B.", numbers)
      .formula(on_numbers([](auto a, auto b) { return a * b; }))
      .symbolic([](DimSpan x) -> MaybeDim { return x[0] * x[1]; });
  binary(ops, "Div", "A / B; integers truncate.", numbers)
      .formula(on_numbers([](auto a, auto b) { return divide(a, b); }))
      .symbolic(divide_sizes);
  binary(ops, "Mod", "The remainder of A / B, with the sign of B, or of A if fmod is set.", numbers)
      .since(10)
      .integer("fmod", 0)
      .formula(on_numbers([](auto a, auto b, auto like_fmod) {
        const auto rest = truncated_remainder(a, b);
        if (is_set(like_fmod)) return rest;
        const decltype(a) zero = 0;
        return select(b < zero, select(rest > zero, rest + b, rest), select(rest < zero, rest + b, rest));
      }));
  elementwise(ops, "Pow", "X to the power of Y.")
      .input("X", floats | dtypes::indices)
      .input("Y", numbers)
      .output("Z", Like{"X"})
      .formula(on_numbers([](auto x, auto y) { return power(x, y); }));

  folding(ops, "Sum", "The sum of the inputs.", floats).formula(on_numbers(plus));
  folding(ops, "Max", "The largest of the inputs; NaN wins.", numbers)
      .formula(on_numbers([](auto a, auto b) { return select(is_nan(b), b, at_least(a, b)); }))
      .symbolic([](DimSpan x) -> MaybeDim { return max(x[0], x[1]); });
  folding(ops, "Min", "The smallest of the inputs; NaN wins.", numbers)
      .formula(on_numbers([](auto a, auto b) { return select(is_nan(b), b, at_most(a, b)); }))
      .symbolic([](DimSpan x) -> MaybeDim { return min(x[0], x[1]); });
  folding(ops, "Mean", "The mean of the inputs.", floats).reference(nullptr).decompose(mean_as_sum);
}

void define_functions(OpDefs& ops) {
  using dtypes::floats, dtypes::numbers;
  unary(ops, "Neg", "-X.", floats | dtypes::signed_integers)
      .formula(on_numbers([](auto x) { return -x; }))
      .symbolic([](DimSpan x) -> MaybeDim { return 0 - x[0]; });
  unary(ops, "Abs", "The magnitude of X.", numbers).formula(on_numbers([](auto x) { return magnitude(x); }));
  unary(ops, "Sign", "1, 0 or -1, as X is positive, zero or negative.", numbers)
      .since(9)
      .formula(on_numbers([](auto x) {
        const decltype(x) zero = 0;
        return select(x > zero, zero + 1, select(x < zero, zero - 1, x));
      }));
  unary(ops, "Reciprocal", "1 / X.", floats).formula(on_floats([](auto x) { return 1 / x; }));
  unary(ops, "Sqrt", "The square root.", floats).formula(on_floats([](auto x) { return sqrt(x); }));
  unary(ops, "Exp", "e to the power of X.", floats).formula(on_floats([](auto x) { return exp(x); }));
  unary(ops, "Log", "The natural logarithm.", floats).formula(on_floats([](auto x) { return log(x); }));
  unary(ops, "Erf", "The error function.", floats).since(9).formula(on_floats([](auto x) { return erf(x); }));
  unary(ops, "Sin", "The sine.", floats).since(7).formula(on_floats([](auto x) { return sin(x); }));
  unary(ops, "Cos", "The cosine.", floats).since(7).formula(on_floats([](auto x) { return cos(x); }));
  unary(ops, "Tan", "The tangent.", floats).since(7).formula(on_floats(from_library<std::tan>));
  unary(ops, "Atan", "The inverse tangent.", floats).since(7).formula(on_floats(from_library<std::atan>));
  unary(ops, "Floor", "Rounds down.", floats).formula(on_floats([](auto x) { return floor(x); }));
  unary(ops, "Ceil", "Rounds up.", floats).formula(on_floats([](auto x) { return ceil(x); }));
  unary(ops, "Round", "Rounds to the nearest integer, and halves to the even one.", floats)
      .since(11)
      .formula(on_floats([](auto x) { return nearbyint(x); }));
}

}  // namespace

void define_arithmetic(OpDefs& ops) {
  define_operations(ops);
  define_functions(ops);
}

}  // namespace firecrest
