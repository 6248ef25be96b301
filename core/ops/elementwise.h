#pragma once

#include <array>

#include "core/graph/inference.h"
#include "core/kernels/element_loops.h"
#include "core/ops/families.h"

// What all elementwise operators share. A formula's operands are the operator's inputs, broadcast against
// each other, and then its attributes; a text attribute is the position of its choice.

namespace firecrest {

/// The result has the shape to which all inputs broadcast.
void infer_broadcast(Inference& in);

/// Starts an elementwise operator that has no ports yet.
OpDef& elementwise(OpDefs& ops, std::string_view name, std::string_view description);
/// X to Y.
OpDef& unary(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes);
/// A and B to C.
OpDef& binary(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes);
/// A and B to bool.
OpDef& predicate(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes);
/// One or more inputs, combined from the left by a formula of two operands.
OpDef& folding(OpDefs& ops, std::string_view name, std::string_view description, DTypeSet dtypes);

/// The formula's operands where they are no tensors: attributes, and optional inputs that are left out.
std::array<double, max_formula_operands> scalar_operands(const OpDef& def, const Attributes& attributes);

/// Which of float64, int64 and uint64 the reference computes in, given each input's dtype in turn.
DType widest(DType so_far, DType input);

/// The loop for float32 or a wide dtype.
ElementLoop loop_for(const ElementLoops& loops, DType dtype);

}  // namespace firecrest
