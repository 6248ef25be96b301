#include "core/runtime/premises.h"

#include <algorithm>

namespace firecrest {

std::vector<ReshapePremise> premises_of_removed_reshapes(const Graph& graph) {
  std::vector<ReshapePremise> premises;
  for (size_t id = 0; id < graph.operator_ids(); ++id) {
    const Operator& op = graph.operator_with_id(id);
    if (!op.is_removed() || !op.is("Reshape") || op.attributes().flag("allowzero")) continue;
    const std::optional<Dims>& from = op.input("data").shape();
    const std::optional<Dims>& sizes = op.input("shape").type().elements;
    if (!from || !sizes) continue;
    for (size_t axis = 0; axis < std::min(from->size(), sizes->size()); ++axis) {
      const Dim size = (*sizes)[axis];
      if (!size.is_static() && size != (*from)[axis]) premises.push_back({&op, size, (*from)[axis]});
    }
  }
  return premises;
}

void check_premise(const ReshapePremise& premise, const Bindings& bindings) {
  if (premise.size.evaluate(bindings) != 0 || premise.copied_if_zero.evaluate(bindings) == 0) return;
  fail(ErrorCode::invalid_input,
       {"The inputs make the size ", premise.size.to_string(), " of ", premise.reshape->describe(),
        " 0, which there means another size than the model was planned for."});
}

}  // namespace firecrest
