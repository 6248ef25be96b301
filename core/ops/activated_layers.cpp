#include "core/ops/activated_layers.h"

#include "core/graph/inference.h"
#include "core/ops/builder.h"
#include "core/ops/formula_chain.h"
#include "core/ops/quantization.h"
#include "core/ops/registry.h"

namespace firecrest {
namespace {

std::string_view plain_type(std::string_view type) { return type.substr(activated_prefix.size()); }

void infer_activated(Inference& in) {
  FormulaChain::read(in.attributes(), 1);
  operator_named(plain_type(in.def().type)).infer_shapes(in);
}

Replacement decompose_activated(const Operator& op, Builder& b) {
  const Attributes chain = FormulaChain::read(op.attributes(), 1).attributes();
  Attributes plain = op.attributes();
  for (const auto& [name, value] : chain) plain.erase(name);
  Variable& y = b.add(plain_type(op.type()), {op.inputs().begin(), op.inputs().end()}, std::move(plain));
  return b.add("FormulaChain", {&y}, chain);
}

}  // namespace

void define_activated_layers(OpDefs& ops) {
  for (const std::string_view type : {"ActivatedConvNhwc", "ActivatedLinear"}) {
    add_like(ops, plain_type(type), type, "Its namesake, and then a FormulaChain of that one input.")
        .in_domain(firecrest_domain)
        .required_attribute("operators", AttributeKind::texts)
        .required_attribute("sources", AttributeKind::integers)
        .required_attribute("scalars", AttributeKind::reals)
        .infer(infer_activated)
        .decompose(decompose_activated);
  }
}

}  // namespace firecrest
