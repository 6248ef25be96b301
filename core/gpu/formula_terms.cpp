#include "core/gpu/formula_terms.h"

#include "core/ops/activated_layers.h"
#include "core/ops/formula_chain.h"

namespace firecrest {
namespace {

using formula::Recording;
using formula::Term;

bool is_activated(const Operator& op) { return op.type().starts_with(activated_prefix); }

Term apply(const OpDef& def, const Term* operands, Recording& recording) {
  const Term result = def.emit->term(operands);
  std::string_view& function = recording.terms[result.position()].function;
  if (function == Term::namesake) function = def.name;
  return result;
}

Term fold_inputs(const Operator& op, Recording& recording) {
  Term operands[] = {Term::input(0), {}};
  for (size_t index = 1; index < op.inputs().size(); ++index) {
    operands[1] = Term::input(index);
    operands[0] = apply(op.def(), operands, recording);
  }
  return operands[0];
}

Term follow_chain(const Operator& op, Recording& recording) {
  const FormulaChain chain = is_activated(op) ? FormulaChain::read(op.attributes(), 1) : FormulaChain::of(op);
  std::vector<Term> values;
  values.reserve(chain.input_count);
  for (size_t index = 0; index < chain.input_count; ++index)
    values.push_back(op.optional_input(index) ? Term::input(index) : Term());
  values.insert(values.end(), chain.scalars.begin(), chain.scalars.end());
  for (const auto& [def, sources] : chain.links) {
    Term operands[max_formula_operands];
    for (size_t index = 0; index < sources.size(); ++index) operands[index] = values[sources[index]];
    values.push_back(apply(*def, operands, recording));
  }
  return values.back();
}

}  // namespace

std::vector<formula::TermDefinition> formula_terms(const Operator& op) {
  if (!op.def().emit && !op.is("FormulaChain") && !is_activated(op)) return {};
  Recording recording;
  const bool folds = op.def().inputs[0].arity == Arity::variadic;
  recording.terms.resize((folds ? fold_inputs : follow_chain)(op, recording).position() + 1);
  return std::move(recording.terms);
}

}  // namespace firecrest
