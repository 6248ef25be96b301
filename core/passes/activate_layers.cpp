#include "core/passes/activate_layers.h"

#include "core/ops/activated_layers.h"
#include "core/ops/formula_chain.h"
#include "core/passes/driver.h"

namespace firecrest {
namespace {

Replacement activate_layer(const Operator& op, Builder& b) {
  const OpDef& def = op.def();
  const bool is_formula = def.emit && def.domain.empty() && def.inputs[0].arity != Arity::variadic;
  if ((!is_formula && !op.is("FormulaChain")) || op.inputs().size() != 1 ||
      op.output().dtype() != DType::float32)
    return no_change;
  const Operator* layer = op.input(0).producer();
  if (!layer || (!layer->is("ConvNhwc") && !layer->is("Linear"))) return no_change;
  Attributes attributes = layer->attributes();
  for (const auto& [name, value] : FormulaChain::of(op).attributes()) attributes.set(name, value);
  return b.add(concat({activated_prefix, layer->type()}), {layer->inputs().begin(), layer->inputs().end()},
               std::move(attributes));
}

}  // namespace

void activate_layers(Graph& graph) {
  const Rule rules[] = {{"activate_layer", activate_layer, Swallowed::must_go}};
  rewrite(graph, rules);
}

}  // namespace firecrest
