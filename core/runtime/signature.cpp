#include "core/runtime/signature.h"

#include <algorithm>

#include "core/graph/output_type.h"
#include "core/shape/shape.h"

namespace firecrest {

std::vector<Signature> input_signatures(const Graph& graph) {
  std::vector<Signature> signatures;
  for (const Variable* input : graph.inputs()) signatures.push_back({input->name(), input->type()});
  return signatures;
}

std::vector<Signature> output_signatures(const Graph& graph) {
  std::vector<Signature> signatures;
  for (const GraphOutput& output : graph.outputs()) signatures.push_back({output.name, shown_type(output)});
  return signatures;
}

void check_feed(const Signature& input, DType dtype, IntSpan shape) {
  if (dtype != input.type.dtype) {
    fail(ErrorCode::invalid_input, {"Input \"", input.name, "\" has dtype ", dtype_name(dtype),
                                    "; the model expects ", input.type.to_string(), "."});
  }
  if (input.type.shape) check_shape(input.name, *input.type.shape, shape);
}

void check_shape(std::string_view input, DimSpan expected, IntSpan shape) {
  const auto fits = [](Dim dim, int64_t size) { return dim.is_static() ? dim == size : size >= 0; };
  if (std::ranges::equal(expected, shape, fits)) return;
  fail(ErrorCode::invalid_input, {"Input \"", input, "\" has shape ", to_string(shape),
                                  "; the model expects ", to_string(expected), "."});
}

}  // namespace firecrest
