// Rules that remove or merge operators which only move or convert elements.

#include <algorithm>

#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

bool keeps_shape(const Operator& op) {
  return op.input(0).shape() && op.input(0).shape() == op.output().shape();
}

bool is_whole_slice(const Operator& op) {
  // A negative step may keep the shape, and reverse the elements.
  const std::optional<Ints> steps = known_ints(op.optional_input("steps"));
  return keeps_shape(op) && steps && std::ranges::all_of(*steps, [](int64_t step) { return step > 0; });
}

bool pads_nothing(const Operator& op) {
  // Pads of 1 and -1 keep the shape too, and shift the elements.
  const std::optional<Ints> pads = known_ints(&op.input("pads"));
  return pads && std::ranges::all_of(*pads, [](int64_t pad) { return pad == 0; });
}

bool resizes_nothing(const Operator& op) {
  const std::string& coordinates = op.attributes().text("coordinate_transformation_mode");
  if (!keeps_shape(op) || coordinates.starts_with("tf_")) return false;
  // A scale of 1.2 keeps a size of 3, and still moves the samples. So may a scale that keeps an aspect ratio.
  const Variable* scales = op.optional_input("scales");
  if (scales && scales->shape() != Dims{0}) return uniform_value(*scales) == 1.0;
  return op.attributes().text("keep_aspect_ratio_policy") == "stretch";
}

struct NoOp {
  std::string_view type;
  bool (*holds)(const Operator&);
};

constexpr NoOp no_ops[] = {
    {"Identity", [](const Operator&) { return true; }},
    {"Cast",
     [](const Operator& op) {
       return op.input(0).dtype() == op.output().dtype() && !dtypes::float8s.contains(op.output().dtype());
     }},
    {"Concat", [](const Operator& op) { return op.inputs().size() == 1; }},
    {"Split", [](const Operator& op) { return op.outputs().size() == 1; }},
    {"Expand", keeps_shape},
    {"Tile", keeps_shape},
    {"Transpose",
     [](const Operator& op) { return keeps_shape(op) && std::ranges::is_sorted(permutation_of(op)); }},
    {"Slice", is_whole_slice},
    {"Pad", pads_nothing},
    {"Resize", resizes_nothing},
};

/// The binary digits of a number's magnitude that a dtype keeps.
size_t digits_of(DType dtype) {
  constexpr std::pair<DType, size_t> non_integers[] = {{DType::boolean, 1},
                                                       {DType::bfloat16, 8},
                                                       {DType::float16, 11},
                                                       {DType::float32, 24},
                                                       {DType::float64, 53}};
  for (const auto& [listed, digits] : non_integers) {
    if (listed == dtype) return digits;
  }
  return bits_of(dtype) - (dtypes::signed_integers.contains(dtype) ? 1 : 0);
}

bool holds_every_value(DType wide, DType narrow) {
  if (wide == narrow) return true;
  if (!dtypes::numbers.contains(wide) || !(dtypes::numbers | DType::boolean).contains(narrow)) return false;
  if (dtypes::floats.contains(narrow))
    return dtypes::floats.contains(wide) && bits_of(wide) > bits_of(narrow);
  if (dtypes::signed_integers.contains(narrow) && dtypes::unsigned_integers.contains(wide)) return false;
  return digits_of(wide) >= digits_of(narrow);
}

/// Whether a Reshape's sizes mean the same for `source` as for its own input, though a 0 copies from there.
bool reads_sizes_alike(const Operator& reshape, const Dims& source) {
  if (reshape.attributes().flag("allowzero")) return true;
  const std::optional<Dims>& sizes = reshape.input("shape").type().elements;
  const Dims& own = *reshape.input("data").shape();
  for (size_t axis = 0; sizes && axis < sizes->size(); ++axis) {
    const bool copies_alike = axis < std::min(own.size(), source.size()) && own[axis] == source[axis];
    if (!copies_alike && !never_equal((*sizes)[axis], 0)) return false;
  }
  return sizes.has_value();
}

/// A Reshape by constant sizes that gives this shape in every run, or null.
Variable* reshape_by_constant(Variable& source, const Dims& shape, Builder& b) {
  Ints sizes;
  for (const Dim size : shape) {
    const bool is_copy = sizes.size() < source.shape()->size() && size == (*source.shape())[sizes.size()];
    if (size == 0 && !is_copy) return nullptr;
    sizes.push_back(size.is_static() ? size.value() : is_copy ? 0 : -1);
  }
  // Beside a copied size, which may be 0, a -1 could stand for anything.
  const auto open = std::ranges::count(sizes, -1);
  if (open > 1 || (open == 1 && std::ranges::count(sizes, 0) > 0)) return nullptr;
  return &b.reshape(source, sizes);
}

/// The matrix of which this one is the Transpose, or null.
Variable* transposed_matrix(const Variable& value) {
  const Operator* transpose = value.producer_if("Transpose");
  const bool swaps =
      transpose && transpose->input(0).type().has_rank(2) && permutation_of(*transpose)[0] == 1;
  return swaps ? &transpose->input(0) : nullptr;
}

}  // namespace

// Operators that, with these types and operands, hand on their input as it is.
Replacement remove_no_op(const Operator& op, Builder& /*b*/) {
  const NoOp* listed = std::ranges::find(no_ops, op.type(), &NoOp::type);
  const bool is_no_op = listed != std::end(no_ops) ? listed->holds(op) : op.def().is_view && keeps_shape(op);
  return is_no_op ? Replacement(op.input(0)) : no_change;
}

// Concat needs no operand that is empty along its axis.
Replacement drop_empty_operands(const Operator& op, Builder& b) {
  if (!op.is("Concat") || !op.output().shape()) return no_change;
  const size_t axis = resolve_axis(op.attributes().integer("axis"), op.output().shape()->size());
  std::vector<Variable*> kept(op.inputs().begin(), op.inputs().end());
  std::erase_if(kept, [&](const Variable* input) {
    return input->type().has_rank(op.output().shape()->size()) && (*input->shape())[axis] == 0;
  });
  if (kept.empty() || kept.size() == op.inputs().size()) return no_change;
  return b.copy(op, kept, op.attributes());
}

// Cast(Cast(x)) is one Cast, where the dtype between them loses nothing.
Replacement merge_casts(const Operator& outer, Builder& b) {
  const Operator* inner = outer.is("Cast") ? outer.input(0).producer_if("Cast") : nullptr;
  if (!inner) return no_change;
  const DType from = inner->input(0).dtype();
  const DType middle = inner->output().dtype();
  const DType to = outer.output().dtype();
  if (from == middle || !holds_every_value(middle, from)) return no_change;
  // An integer that is out of range wraps, which the same number as a float need not.
  const bool becomes_float = dtypes::floats.contains(middle) && !dtypes::floats.contains(from);
  if (becomes_float && !dtypes::floats.contains(to) && !holds_every_value(to, from)) return no_change;
  return b.copy(outer, {&inner->input(0)}, outer.attributes());
}

// A view of a view is one Reshape, or nothing.
Replacement merge_views(const Operator& outer, Builder& b) {
  const Operator* inner = outer.def().is_view ? outer.input(0).producer() : nullptr;
  if (!inner || !inner->def().is_view || !outer.output().type().is_tensor()) return no_change;
  Variable& source = inner->input(0);
  const std::optional<Dims>& shape = outer.output().shape();
  if (!source.shape() || !inner->output().shape() || !shape) return no_change;
  if (source.shape() == shape) return source;
  // The two views would refuse such a pair only in a run, and a single one at once.
  if (never_equal(product(*source.shape()), product(*shape))) return no_change;
  Variable* merged = outer.is("Reshape") && reads_sizes_alike(outer, *source.shape())
                         ? &b.add("Reshape", {&source, &outer.input("shape")}, outer.attributes())
                         : reshape_by_constant(source, *shape, b);
  return merged && merged->shape() == shape ? Replacement(*merged) : no_change;
}

// Transpose(Transpose(x)) is one Transpose.
Replacement merge_transposes(const Operator& outer, Builder& b) {
  const Operator* inner = outer.is("Transpose") ? outer.input(0).producer_if("Transpose") : nullptr;
  if (!inner || !inner->input(0).shape() || !outer.input(0).shape()) return no_change;
  return b.transpose(inner->input(0), permute(permutation_of(*inner), permutation_of(outer)));
}

// Gemm reads either matrix transposed at no cost.
Replacement transpose_into_gemm(const Operator& op, Builder& b) {
  if ((!op.is("Gemm") && !op.is("MatMul")) || !dtypes::floats.contains(op.output().dtype())) return no_change;
  if (!op.input(0).type().has_rank(2) || !op.input(1).type().has_rank(2)) return no_change;
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
  Attributes attributes = op.attributes();
  for (const size_t side : {0, 1}) {
    Variable* matrix = transposed_matrix(*inputs[side]);
    if (!matrix) continue;
    const std::string_view flag = side == 0 ? "transA" : "transB";
    attributes.set(flag, int64_t{!attributes.has(flag) || !attributes.flag(flag)});
    inputs[side] = matrix;
    return b.add("Gemm", inputs, attributes);
  }
  return no_change;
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

// A Transpose that moves only axes of size 1 leaves the bytes as they are.
Replacement transpose_as_view(const Operator& op, Builder& b) {
  if (!op.is("Transpose") || !op.input(0).shape()) return no_change;
  const Dims& shape = *op.input(0).shape();
  const Ints permutation = permutation_of(op);
  if (!keeps_bytes(shape, permutation)) return no_change;
  Ints unit_axes_before, unit_axes_after;
  for (int64_t axis = 0; axis < std::ssize(permutation); ++axis) {
    if (shape[permutation[axis]] != 1) continue;
    unit_axes_before.push_back(permutation[axis]);
    unit_axes_after.push_back(axis);
  }
  if (unit_axes_before.empty()) return no_change;
  Variable& squeezed = b.squeeze(op.input(0), unit_axes_before);
  return b.unsqueeze(squeezed, unit_axes_after);
}

}  // namespace firecrest::rules
