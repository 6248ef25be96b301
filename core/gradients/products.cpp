#include "core/gradients/rules.h"
#include "core/shape/shape.h"

namespace firecrest::gradients {
namespace {

Value product(const Value& a, bool transposes_a, const Value& b, bool transposes_b, float alpha = 1) {
  return node("Gemm", {a, b},
              {{"transA", int64_t{transposes_a}}, {"transB", int64_t{transposes_b}}, {"alpha", alpha}});
}

Value gemm(const Site& s) {
  const auto alpha = static_cast<float>(s.real("alpha"));
  const bool turns_a = s.integer("transA") != 0;
  const bool turns_b = s.integer("transB") != 0;
  if (s.index == 0)
    return turns_a ? product(s.in(1), turns_b, s.g, true, alpha)
                   : product(s.g, false, s.in(1), !turns_b, alpha);
  if (s.index == 1)
    return turns_b ? product(s.g, true, s.in(0), turns_a, alpha)
                   : product(s.in(0), !turns_a, s.g, false, alpha);
  return s.real("beta") == 0 ? Value() : sum_to(s.g, s.y->shape(), s.x) * s.real("beta");
}

Value matmul(const Site& s) {
  Value a = s.in(0);
  Value b = s.in(1);
  Value g = s.g;
  if (b.rank() == 1) {
    b = b.unsqueeze(1);
    g = g.unsqueeze(-1);
  }
  // One matrix for the whole batch, as in a layer, needs no sum over it, and no rank of the other operand.
  if (b.rank() == 2) {
    if (s.index == 0) return node("MatMul", {g, b.swap_axes(0, 1)});
    const auto rows = [](const Value& x) { return node("Flatten", {x}, "axis", -1); };
    return product(rows(a), true, rows(g), false).reshape_like(s.x);
  }
  if (a.rank() == 1) {
    a = a.unsqueeze(0);
    g = g.unsqueeze(-2);
  }
  const Value& own = s.index == 0 ? a : b;
  Dims whole = broadcast_shapes(DimSpan(a.dims()).first(a.rank() - 2), DimSpan(b.dims()).first(b.rank() - 2));
  whole.insert(whole.end(), own.dims().end() - 2, own.dims().end());
  const Value each =
      s.index == 0 ? node("MatMul", {g, b.swap_axes(-1, -2)}) : node("MatMul", {a.swap_axes(-1, -2), g});
  const Value sum = sum_to(each, whole, own);
  return s.x.rank() == 1 ? sum.reshape_like(s.x) : sum;
}

/// The transpose of a rotation turns the other way.
Value rotation(const Site& s) {
  if (s.index != 0) refuse("for its tables");
  const size_t sines = s.op.def().input_index("sin_cache");
  const auto in = [&](size_t input) { return input == sines ? -s.in(input) : s.in(input); };
  return node(s.op.type(), {s.g, in(1), in(2), in(3)}, s.attributes());
}

constexpr BuiltInRule rules[] = {
    {"MatMul", matmul},
    {"Gemm", gemm},
    {"RotaryEmbedding", rotation},
    {"com.microsoft.RotaryEmbedding", rotation},
};

}  // namespace

std::span<const BuiltInRule> product_rules() { return rules; }

}  // namespace firecrest::gradients
