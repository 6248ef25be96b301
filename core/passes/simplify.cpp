#include <algorithm>

#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {

// Operators that, with these types, hand on their input as it is.
Replacement remove_no_op(const Operator& op, Builder& /*b*/) {
  if (op.inputs().empty()) return no_change;
  Variable& input = op.input(0);
  const bool keeps_shape = input.shape() && input.shape() == op.output().shape();
  const bool is_no_op =
      op.is("Identity") ||
      (op.is("Cast") && input.dtype() == op.output().dtype() && !dtypes::float8s.contains(input.dtype())) ||
      (keeps_shape && (op.def().is_view || op.is("Expand"))) ||
      (keeps_shape && op.is("Transpose") && std::ranges::is_sorted(permutation_of(op)));
  return is_no_op ? Replacement(input) : no_change;
}

// Transpose(Transpose(x)) is one Transpose.
Replacement merge_transposes(const Operator& outer, Builder& b) {
  const Operator* inner = outer.is("Transpose") ? outer.input(0).producer_if("Transpose") : nullptr;
  if (!inner || !inner->input(0).shape() || !outer.input(0).shape()) return no_change;
  return b.transpose(inner->input(0), permute(permutation_of(*inner), permutation_of(outer)));
}

// An ONNX operator that has no kernel of its own is opened up early, where other rules can see into it.
Replacement expand_composite(const Operator& op, Builder& b) {
  const OpDef& def = op.def();
  if (def.reference_kernel || !def.decomposition || def.domain == firecrest_domain) return no_change;
  return def.decomposition(op, b);
}

// Sum(a, b, c) is Add(Add(a, b), c), and likewise for Max and Min.
Replacement split_variadic(const Operator& op, Builder& b) {
  if (!op.is("Sum") && !((op.is("Max") || op.is("Min")) && op.inputs().size() != 2)) return no_change;
  Variable* result = &op.input(0);
  for (Variable* next : op.inputs().subspan(1))
    result = &b.add(op.is("Sum") ? "Add" : op.type(), {result, next});
  return *result;
}

Replacement square_by_multiplying(const Operator& op, Builder& b) {
  if (!op.is("Pow") || scalar_beside(op.input("Y"), op.input("X")) != 2.0) return no_change;
  return b.add("Mul", {&op.input("X"), &op.input("X")});
}

// A Transpose that moves only axes of size 1 leaves the bytes as they are.
Replacement transpose_as_view(const Operator& op, Builder& b) {
  if (!op.is("Transpose") || !op.input(0).shape()) return no_change;
  const Ints permutation = permutation_of(op);
  Ints moved, unit_axes_before, unit_axes_after;
  for (int64_t axis = 0; axis < std::ssize(permutation); ++axis) {
    if ((*op.input(0).shape())[permutation[axis]] == 1) {
      unit_axes_before.push_back(permutation[axis]);
      unit_axes_after.push_back(axis);
    } else {
      moved.push_back(permutation[axis]);
    }
  }
  if (unit_axes_before.empty() || !std::ranges::is_sorted(moved)) return no_change;
  Variable& squeezed = b.add("Squeeze", {&op.input(0), &b.ints(unit_axes_before)});
  return b.add("Unsqueeze", {&squeezed, &b.ints(unit_axes_after)});
}

}  // namespace firecrest::rules
