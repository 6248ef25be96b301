#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"

// How a .crest file holds expressions over the inputs' sizes: as a list of integers in postfix order, on a
// node whose inputs are the values that have those sizes. docs/format.md has the codes.

namespace firecrest::onnx {

/// The graph input and the axis that have the symbol as their size. Throws where there is none.
struct InputAxis {
  Variable* input;
  int64_t axis;
};
InputAxis find_symbol(const Graph& graph, Dim symbol);

/// Adds the inputs that the sizes mention to `operands`.
Ints encode_sizes(const Graph& graph, DimSpan sizes, std::vector<Variable*>& operands);
Dims decode_sizes(IntSpan program, std::span<Variable* const> operands);

}  // namespace firecrest::onnx
