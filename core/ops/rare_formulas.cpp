#include <cstring>

#include "core/graph/graph.h"
#include "core/kernels/formula.h"
#include "core/ops/builder.h"
#include "core/ops/elementwise.h"
#include "core/ops/same_shape.h"

// Elementwise operators that few models use.

namespace firecrest {
namespace {

using namespace formula;

template <double (*Function)(double)>
void define_function(OpDefs& ops, std::string_view name, int since, std::string_view description) {
  unary(ops, name, description, dtypes::floats).since(since).formula(on_floats(from_library<Function>));
}

// No formula, since that would round the attributes where the input holds integers.
Replacement shrink(const Operator& op, Builder& b) {
  const DType dtype = op.output().dtype();
  const DType real = dtypes::floats.contains(dtype) ? dtype : DType::float64;
  Variable& x = b.cast(op.input(0), real);
  const float lambda = op.attributes().real("lambd");
  Variable& bias = b.scalar(op.attributes().real("bias"), real);
  Variable& is_high = b.add("Greater", {&x, &b.scalar(lambda, real)});
  Variable& is_low = b.add("Less", {&x, &b.scalar(-lambda, real)});
  Variable& unless_low = b.add("Where", {&is_high, &b.add("Sub", {&x, &bias}), &b.scalar(0, real)});
  return b.cast(b.add("Where", {&is_low, &b.add("Add", {&x, &bias}), &unless_low}), dtype);
}

void define_rare_activations(OpDefs& ops) {
  using dtypes::floats;
  unary(ops, "Celu", "X, or alpha * (e^(X / alpha) - 1) where it is negative.", floats)
      .since(12)
      .real("alpha", 1)
      .formula(on_floats(
          [](auto x, auto alpha) { return at_least(x, 0) + alpha * expm1(at_most(x, 0) / alpha); }));
  unary(ops, "Softsign", "X / (1 + |X|).", floats).formula(on_floats([](auto x) {
    return x / (1 + abs(x));
  }));
  unary(ops, "ThresholdedRelu", "X where it is above alpha, and 0 elsewhere.", floats)
      .real("alpha", 1)
      .formula(on_floats([](auto x, auto alpha) { return select(x > alpha, x, 0); }));
  ops.emplace_back("Shrink", "0 within lambd of zero, and elsewhere the input, moved toward zero by bias.")
      .since(9)
      .input("input", dtypes::numbers)
      .output("output", Like{"input"})
      .real("bias", 0)
      .real("lambd", 0.5F)
      .infer(infer_same_shape)
      .decompose(shrink);
}

DType bit_cast_dtype(const Operator& op, size_t /*output*/) {
  const DType from = op.input(0).dtype();
  const DType to = dtype_numbered(op.attributes().integer("to"));
  if (bits_of(from) != bits_of(to))
    reject({"The dtypes must be equally wide; got ", dtype_name(from), " and ", dtype_name(to), "."});
  return to;
}

void bit_cast(const KernelCall& call) {
  std::memcpy(call.outputs[0].data, call.inputs[0].data, call.outputs[0].bytes().size());
  normalize_bools(call.outputs[0]);
}

constexpr auto shift = [](auto x, auto distance, auto goes_right) {
  return select(goes_right != 0, shift_right(x, distance), shift_left(x, distance));
};

void define_bitwise(OpDefs& ops) {
  using dtypes::integers;
  binary(ops, "BitwiseAnd", "The bits that both A and B have.", integers)
      .since(18)
      .formula(on_integers([](auto a, auto b) { return a & b; }));
  binary(ops, "BitwiseOr", "The bits that A or B has.", integers)
      .since(18)
      .formula(on_integers([](auto a, auto b) { return a | b; }));
  binary(ops, "BitwiseXor", "The bits in which A and B differ.", integers)
      .since(18)
      .formula(on_integers([](auto a, auto b) { return a ^ b; }));
  unary(ops, "BitwiseNot", "X with every bit flipped.", integers).since(18).formula(on_integers([](auto x) {
    return ~x;
  }));
  binary(ops, "BitShift", "A shifted by B bits; those that leave its dtype are lost.",
         dtypes::unsigned_integers)
      .since(11)
      .choice("direction", {"LEFT", "RIGHT"})
      .formula(on_integers(shift));

  constexpr DTypeSet made_of_bits = dtypes::numbers | dtypes::float8s | dtypes::packed | DType::boolean;
  ops.emplace_back("BitCast", "The same bits as another dtype of their width.")
      .since(26)
      .input("input", made_of_bits)
      .output("output", made_of_bits)
      .required_attribute("to", AttributeKind::integer)
      .output_dtype(bit_cast_dtype)
      .infer(infer_same_shape)
      .reference(bit_cast);
}

}  // namespace

void define_rare_formulas(OpDefs& ops) {
  define_function<std::acos>(ops, "Acos", 7, "The inverse cosine.");
  define_function<std::asin>(ops, "Asin", 7, "The inverse sine.");
  define_function<std::cosh>(ops, "Cosh", 9, "The hyperbolic cosine.");
  define_function<std::sinh>(ops, "Sinh", 9, "The hyperbolic sine.");
  define_function<std::acosh>(ops, "Acosh", 9, "The inverse hyperbolic cosine.");
  define_function<std::asinh>(ops, "Asinh", 9, "The inverse hyperbolic sine.");
  define_function<std::atanh>(ops, "Atanh", 9, "The inverse hyperbolic tangent.");
  define_rare_activations(ops);
  define_bitwise(ops);
}

}  // namespace firecrest
