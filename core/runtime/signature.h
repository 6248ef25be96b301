#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

/// An input or output as users see it. Each of its symbols prints as the name that the model gave it.
struct Signature {
  std::string name;
  ValueType type;
};

std::vector<Signature> input_signatures(const Graph& graph);

/// What inference knows, with the model's own names for the sizes that vary.
std::vector<Signature> output_signatures(const Graph& graph);

/// Throws `invalid_input`, showing what the model expects, unless a tensor like this may be fed.
void check_feed(const Signature& input, DType dtype, IntSpan shape);
void check_shape(std::string_view input, DimSpan expected, IntSpan shape);

}  // namespace firecrest
