// Joins elementwise operators, so that what lies between them never leaves the cache.

#include <algorithm>

#include "core/ops/formula_chain.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

bool is_chainable(const Operator& op) {
  const auto is_float32 = [](const Variable* value) { return value && value->dtype() == DType::float32; };
  const auto fits_a_float = [&](const Variable* value) {
    return !value || (value->shape() && (is_float32(value) || value->dtype() == DType::boolean));
  };
  const ElementLoops* loops = op.def().emit;
  if (!op.is("FormulaChain")) {
    if (!loops || !loops->float32 || !op.def().domain.empty() ||
        std::ranges::none_of(op.inputs(), is_float32))
      return false;
    if (op.def().inputs[0].arity == Arity::variadic && op.inputs().size() != 2) return false;
    // A chain keeps attributes as floats, and integers only as flags.
    for (const auto& [name, value] : op.attributes()) {
      const int64_t* integer = std::get_if<int64_t>(&value);
      if (integer && *integer != 0 && *integer != 1) return false;
    }
  }
  if (!std::ranges::all_of(op.inputs(), fits_a_float) || !fits_a_float(&op.output())) return false;
  // It may be shape arithmetic, which is no step at all.
  const Dim count = product(*op.output().shape());
  return !count.is_static() || count.value() > max_shape_elements;
}

/// Its formula would then be computed again for each copy.
bool is_broadcast(const Variable& operand, const Variable& result) {
  return !std::ranges::equal(*operand.shape(), *result.shape(),
                             [](Dim given, Dim size) { return given != 1 || size == 1; });
}

class ChainBuilder {
 public:
  /// The results of operators that were added before are read from their links.
  void add(const Operator& op) {
    const FormulaChain part = FormulaChain::of(op);
    std::vector<Source> sources;
    for (Variable* input : op.inputs()) sources.push_back(source_of(input));
    for (const float scalar : part.scalars) {
      sources.push_back({Kind::scalar, scalars_.size()});
      scalars_.push_back(scalar);
    }
    for (const FormulaChain::Link& link : part.links) {
      links_.push_back({link.def, permute(sources, link.sources)});
      sources.push_back({Kind::link, links_.size() - 1});
    }
    last_result_ = &op.output();
  }

  /// Null where it would be too long.
  Variable* build(Builder& b) const {
    FormulaChain chain{inputs_.size(), scalars_};
    if (links_.size() > max_chain_length || chain.operand_count() > max_chain_operands) return nullptr;
    const size_t firsts[] = {0, inputs_.size(), chain.operand_count()};
    for (const auto& [def, sources] : links_) {
      chain.links.push_back({def});
      for (const auto [kind, index] : sources)
        chain.links.back().sources.push_back(firsts[static_cast<size_t>(kind)] + index);
    }
    return &b.add("FormulaChain", inputs_, chain.attributes());
  }

 private:
  enum class Kind : uint8_t { input, scalar, link };
  struct Source {
    Kind kind = Kind::input;
    size_t index = 0;
  };
  struct Link {
    const OpDef* def;
    std::vector<Source> sources;
  };

  Source source_of(Variable* value) {
    if (!value) return {};
    if (value == last_result_) return {Kind::link, links_.size() - 1};
    const size_t index = std::ranges::find(inputs_, value) - inputs_.begin();
    if (index == inputs_.size()) inputs_.push_back(value);
    return {Kind::input, index};
  }

  std::vector<Variable*> inputs_;
  Floats scalars_;
  std::vector<Link> links_;
  const Variable* last_result_ = nullptr;
};

}  // namespace

// f(g(x), ...) is one chain, where nothing else reads g's result.
Replacement fuse_chain(const Operator& op, Builder& b) {
  if (!is_chainable(op) || op.output().dtype() != DType::float32) return no_change;
  for (const Variable* input : op.inputs()) {
    if (!input || !input->producer() || input->is_graph_output() || !is_chainable(*input->producer()))
      continue;
    if (!std::ranges::all_of(input->users(), [&](Use use) { return use.op == &op; })) continue;
    if (is_broadcast(*input, op.output())) continue;
    ChainBuilder chain;
    chain.add(*input->producer());
    chain.add(op);
    if (Variable* result = chain.build(b)) return *result;
  }
  return no_change;
}

}  // namespace firecrest::rules
