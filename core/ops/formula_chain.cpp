#include "core/ops/formula_chain.h"

#include "core/ops/builder.h"
#include "core/ops/elementwise.h"
#include "core/ops/registry.h"

namespace firecrest {
namespace {

constexpr std::string_view chain_type = "FormulaChain";

size_t tensor_operands(const OpDef& def) { return def.emit->operand_count - def.attributes.size(); }

void infer_chain(Inference& in) {
  FormulaChain::read(in.attributes(), in.input_count());
  infer_broadcast(in);
}

Attribute as_attribute(const AttributeDef& def, float operand) {
  if (def.kind == AttributeKind::real) return operand;
  const bool is_choice = def.kind == AttributeKind::text;
  if (!(operand >= 0 && operand < (is_choice ? def.choices.size() : 2)))
    reject({"The scalars hold no value for ", def.name, "."});
  if (is_choice) return std::string(def.choices[static_cast<size_t>(operand)]);
  return static_cast<int64_t>(operand);
}

Replacement decompose_chain(const Operator& op, Builder& b) {
  const FormulaChain chain = FormulaChain::of(op);
  std::vector<Variable*> values(op.inputs().begin(), op.inputs().end());
  for (const float scalar : chain.scalars) values.push_back(&b.scalar(scalar, DType::float32));
  for (const auto& [def, sources] : chain.links) {
    std::vector<Variable*> inputs;
    Attributes attributes;
    for (const int64_t source : sources) {
      if (inputs.size() < tensor_operands(*def)) {
        inputs.push_back(values[source]);
        continue;
      }
      const AttributeDef& attribute = def->attributes[attributes.end() - attributes.begin()];
      attributes.set(attribute.name, as_attribute(attribute, chain.scalars[source - chain.input_count]));
    }
    values.push_back(&b.add(def->type, std::move(inputs), std::move(attributes)));
  }
  return *values.back();
}

}  // namespace

FormulaChain FormulaChain::read(const Attributes& attributes, size_t input_count) {
  FormulaChain chain{input_count, attributes.reals("scalars")};
  const auto require = [](bool holds) {
    if (!holds) reject({"operators, sources and scalars do not make a chain of formulas."});
  };
  const int64_t operands = chain.operand_count();
  IntSpan sources = attributes.ints("sources");
  for (const std::string& type : attributes.texts("operators")) {
    const OpDef* def = find_operator("", type);
    require(def && def->emit && def->emit->float32 && def->emit->operand_count <= sources.size());
    Link link{def};
    for (const int64_t source : sources.first(def->emit->operand_count)) {
      const bool is_attribute = link.sources.size() >= tensor_operands(*def);
      require(source >= (is_attribute ? static_cast<int64_t>(input_count) : 0) &&
              source < operands + (is_attribute ? 0 : std::ssize(chain.links)));
      link.sources.push_back(source);
    }
    sources = sources.subspan(link.sources.size());
    chain.links.push_back(std::move(link));
  }
  require(sources.empty() && !chain.links.empty() && chain.links.size() <= max_chain_length &&
          chain.operand_count() <= max_chain_operands);
  return chain;
}

FormulaChain FormulaChain::of(const Operator& op) {
  if (op.is(chain_type)) return read(op.attributes(), op.inputs().size());
  FormulaChain chain{op.inputs().size(), {}, {{&op.def()}}};
  const std::array scalars = scalar_operands(op.def(), op.attributes());
  for (size_t index = 0; index < op.def().emit->operand_count; ++index) {
    chain.links[0].sources.push_back(op.optional_input(index) ? index : chain.operand_count());
    if (!op.optional_input(index)) chain.scalars.push_back(static_cast<float>(scalars[index]));
  }
  return chain;
}

Attributes FormulaChain::attributes() const {
  Strings operators;
  Ints sources;
  for (const Link& link : links) {
    operators.emplace_back(link.def->type);
    sources.insert(sources.end(), link.sources.begin(), link.sources.end());
  }
  return {{"operators", std::move(operators)}, {"sources", std::move(sources)}, {"scalars", scalars}};
}

void define_formula_chain(OpDefs& ops) {
  ops.emplace_back(chain_type, "Several elementwise operators, in one pass over their operands.")
      .in_domain(firecrest_domain)
      .input("inputs", DType::float32 | DType::boolean)
      .mixed()
      .output("Y", DType::float32)
      .in_place()
      .required_attribute("operators", AttributeKind::texts)
      .required_attribute("sources", AttributeKind::integers)
      .required_attribute("scalars", AttributeKind::reals)
      .infer(infer_chain)
      .decompose(decompose_chain);
}

}  // namespace firecrest
