#include "core/passes/symbols_in_use.h"

#include <algorithm>

namespace firecrest {
namespace {

void add_symbols(Dim size, Dims& symbols) {
  if (size.kind() == DimKind::symbol && std::ranges::find(symbols, size) == symbols.end())
    symbols.push_back(size);
  for (const Dim operand : size.operands()) add_symbols(operand, symbols);
}

}  // namespace

void add_symbols_of(const Operator& op, Dims& symbols) {
  if (!op.is("Sizes")) return;
  for (const Dim size : op.attributes().dims("values")) add_symbols(size, symbols);
}

void add_symbols_of_premises(const Graph& graph, Dims& symbols) {
  for (const ReshapePremise& premise : graph.premises()) {
    add_symbols(premise.size, symbols);
    add_symbols(premise.copied_if_zero, symbols);
  }
}

}  // namespace firecrest
