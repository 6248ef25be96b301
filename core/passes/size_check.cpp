#include "core/passes/size_check.h"

#include "core/passes/patterns.h"

namespace firecrest {

// A Reshape would compare only the numbers of elements, and the passes would remove a Split into one part.
Variable& with_checked_size(Variable& value, int64_t axis, Variable& size, Builder& b) {
  const std::optional<Ints> known = known_ints(&size);
  Variable& parts = known ? b.ints({known->front(), 0}) : b.concat({&size, &b.ints({0})}, 0);
  return *b.add_with_outputs("Split", {&value, &parts}, {{"axis", axis}}, {true, true})[0];
}

}  // namespace firecrest
