#include "core/runtime/signature.h"

#include <algorithm>

#include "core/shape/shape.h"

namespace firecrest {

std::vector<Signature> input_signatures(const Graph& graph) {
  std::vector<Signature> signatures;
  for (const Variable* input : graph.inputs()) signatures.push_back({input->name(), input->type()});
  return signatures;
}

std::vector<Signature> output_signatures(const Graph& graph) {
  std::vector<Signature> signatures;
  for (const GraphOutput& output : graph.outputs()) {
    ValueType type = output.variable->type();
    const std::optional<Dims>& declared = output.declared.shape;
    if (!type.shape) {
      type.shape = declared;
    } else if (declared && type.has_rank(declared->size())) {
      for (size_t axis = 0; axis < declared->size(); ++axis) {
        Dim& size = (*type.shape)[axis];
        const Dim written = (*declared)[axis];
        const bool is_named = !written.is_static() && written.to_string() != "?";
        if (!size.is_static() && (is_named || !size.is_bindable())) size = written;
      }
    }
    signatures.push_back({output.name, std::move(type)});
  }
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
