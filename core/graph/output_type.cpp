#include "core/graph/output_type.h"

namespace firecrest {

ValueType shown_type(const GraphOutput& output) {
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
  return type;
}

}  // namespace firecrest
