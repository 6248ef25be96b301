#pragma once

#include <cstddef>

namespace firecrest {

namespace formula {
class Term;
}

inline constexpr size_t max_formula_operands = 3;

/// Applies a formula to `count` contiguous elements of each operand, all of one type. The result may be
/// one of the operands.
using ElementLoop = void (*)(const void* const* operands, void* result, size_t count);

/// One formula, compiled for each type that it is computed in. A loop is null where it does not apply.
struct ElementLoops {
  size_t operand_count = 0;
  /// `count` must be a multiple of four.
  ElementLoop float32 = nullptr;
  ElementLoop float64 = nullptr;
  ElementLoop int64 = nullptr;
  ElementLoop uint64 = nullptr;
  formula::Term (*term)(const formula::Term* operands) = nullptr;
};

}  // namespace firecrest
