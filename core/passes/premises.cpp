#include "core/passes/premises.h"

#include <algorithm>

namespace firecrest {

void PremiseKeeper::on_prune(Operator& op) {
  if (!op.is("Reshape") || op.attributes().flag("allowzero")) return;
  const std::optional<Dims>& from = op.input("data").shape();
  const std::optional<Dims>& sizes = op.input("shape").type().elements;
  if (!from || !sizes) return;
  for (size_t axis = 0; axis < std::min(from->size(), sizes->size()); ++axis) {
    const Dim size = (*sizes)[axis];
    // No expression that a run evaluates can hold a size that is not bindable.
    if (!size.is_bindable()) continue;
    const Dim copied = (*from)[axis].is_bindable() ? (*from)[axis] : 1;
    if (!size.is_static() && size != copied) graph_.add_premise({op.name(), size, copied});
  }
}

}  // namespace firecrest
