// What passes make of elementwise operators between DequantizeLinear and QuantizeLinear.

#include "core/ops/families.h"
#include "core/ops/fused_clamp.h"
#include "core/ops/integer_products.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

void keep_shape(Inference& in) {
  in.set_shape(in.shape(0));
  in.output().order = in.type(0).order;
}

void infer_add(Inference& in) {
  require_shape("B", in.shape(1), in.shape(0));
  require_single(in, {2, 3, 4, 5, 6, 7});
  keep_shape(in);
}

Replacement decompose_add(const Operator& op, Builder& b) {
  const std::span<Variable* const> in = op.inputs();
  Variable& sum = b.add("Add", {&b.add("DequantizeLinear", {in[0], in[2], in[3]}),
                                &b.add("DequantizeLinear", {in[1], in[4], in[5]})});
  return b.add("QuantizeLinear", {&clamp_as(op, sum, b), in[6], in[7]});
}

void infer_lookup(Inference& in) {
  require_shape("The table", in.shape(1), {256});
  keep_shape(in);
}

// A negative index counts from the end, which is where its byte leads too.
Replacement decompose_lookup(const Operator& op, Builder& b) {
  return b.add("Gather", {&op.input("table"), &b.cast(op.input("X"), DType::int32)});
}

}  // namespace

void define_quantized_elementwise(OpDefs& ops) {
  with_clamp_attributes(ops.emplace_back("QuantizedAdd", "Dequantises, adds, clamps and quantises."))
      .in_domain(firecrest_domain)
      .input("A", byte_dtypes)
      .input("B", byte_dtypes)
      .input("a_scale", DType::float32)
      .input("a_zero_point", Like{"A"})
      .optional()
      .input("b_scale", DType::float32)
      .input("b_zero_point", Like{"B"})
      .optional()
      .input("y_scale", DType::float32)
      .input("y_zero_point", byte_dtypes)
      .output("Y", Like{"y_zero_point"})
      .infer(infer_add)
      .decompose(decompose_add);

  ops.emplace_back("Lookup", "The entry of a table for each byte.")
      .in_domain(firecrest_domain)
      .input("X", byte_dtypes)
      .destroyable()
      .input("table", byte_dtypes)
      .output("Y", Like{"table"})
      .infer(infer_lookup)
      .decompose(decompose_lookup);
}

}  // namespace firecrest
