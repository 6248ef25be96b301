#pragma once

#include <vector>

#include "core/graph/graph.h"
#include "core/kernels/tiled_formula.h"

namespace firecrest {

/// Elementwise operators that run as one: what a FormulaChain's attributes say.
struct FormulaChain {
  struct Link {
    const OpDef* def;
    /// For each operand of its formula. They count the inputs, then the scalars, and then earlier links.
    Ints sources;
  };

  size_t input_count = 0;
  /// The operands that are attributes, or inputs that are left out.
  Floats scalars;
  std::vector<Link> links;

  /// Rejects attributes that make no chain.
  static FormulaChain read(const Attributes& attributes, size_t input_count);
  /// For a FormulaChain, or as one link for an operator with a formula. Inputs keep their positions, though
  /// some may be absent.
  static FormulaChain of(const Operator& op);

  size_t operand_count() const { return input_count + scalars.size(); }
  Attributes attributes() const;
};

}  // namespace firecrest
