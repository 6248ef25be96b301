// Operators that move, pick or resample elements.

#include <algorithm>

#include "core/gradients/rules.h"
#include "core/ops/resize.h"
#include "core/passes/patterns.h"
#include "core/shape/shape.h"

namespace firecrest::gradients {
namespace {

/// The same operator on another first input.
Value again(const Site& s, const Value& first) {
  return node(s.op.type(), {first, s.raw(1), s.raw(2), s.raw(3), s.raw(4)}, s.attributes());
}

/// The row-major position of each element. No tensor has 2^31 of them.
Value positions_in(const Value& x) { return range(node("Size", {x}).cast(DType::int32)).reshape_like(x); }

/// For any operator that copies elements: run on their positions, it tells where each came from.
Value by_positions(const Site& s) { return add_at(s.x, again(s, positions_in(s.x)), s.g); }

Value same_on_gradient(const Site& s) { return again(s, s.g); }
Value view(const Site& s) { return s.g.reshape_like(s.x); }

Value transpose(const Site& s) {
  if (!s.attributes().has("perm")) return same_on_gradient(s);
  return s.g.transpose(invert_permutation(s.attributes().ints("perm")));
}

Value tile(const Site& s) { return sum_to(s.g, s.y.dims(), s.x, true); }

Value depth_to_space(const Site& s) {
  const int64_t block = s.integer("blocksize");
  const Value deep = node("SpaceToDepth", {s.g}, "blocksize", block);
  if (s.attributes().text("mode") == "DCR") return deep;
  const Value order = range(s.x.size(1)).reshape(s.x.ints({block * block, -1})).swap_axes(0, 1);
  return node("Gather", {deep, order.reshape(s.x.size(1))}, "axis", 1);
}

Value concatenation(const Site& s) {
  Builder& b = s.g.builder();
  if (s.kept.empty()) {
    const int64_t axis = s.integer("axis");
    std::vector<Variable*> sizes;
    for (Variable* part : s.op.inputs()) sizes.push_back(&b.size_of(*part, axis));
    s.kept = b.add_with_outputs("Split", {s.g.get(), &b.concat(sizes, 0)}, {{"axis", axis}},
                                std::vector<bool>(sizes.size(), true));
  }
  return {b, s.kept[s.index]};
}

Value split(const Site& s) {
  Builder& b = s.g.builder();
  std::vector<Variable*> parts(s.output_gradients.begin(), s.output_gradients.end());
  for (size_t part = 0; part < parts.size(); ++part) {
    if (!parts[part]) parts[part] = filled(Value(b, &s.op.output(part)).sizes(), 0, s.g->dtype()).get();
  }
  return {b, &b.concat(parts, s.integer("axis"))};
}

Value slice(const Site& s) {
  const std::optional<Ints> steps = known_ints(s.op.optional_input("steps"));
  if (!steps || std::ranges::count(*steps, 1) != std::ssize(*steps)) return by_positions(s);
  const Value starts = s.in(1).cast(DType::int64);
  const Value axes = s.in(3) ? s.in(3) : range(starts.sizes());
  const Value sizes = node("Gather", {s.x.sizes(), axes});
  const Value from = where(starts < 0, starts + sizes, starts);
  const Value before = node("Min", {node("Max", {from, 0}), sizes});
  const Value after = sizes - before - node("Gather", {s.y.sizes(), axes});
  return node("Pad", {s.g, list({before, after}), {}, axes});
}

Value pad(const Site& s) {
  const Value pads = s.in(1);
  const Value axes = s.in(3);
  if (s.attributes().text("mode") != "constant") {
    if (s.index != 0) return {};
    return add_at(s.x, node("Pad", {positions_in(s.x), pads, {}, axes}, s.attributes()), s.g);
  }
  if (s.index == 0) return node("Pad", {s.g, -pads, {}, axes});
  const Value border = node("Pad", {zeros_like(s.in(0)), pads, 1, axes});
  return node("ReduceSum", {where(border > 0, s.g, 0)}).reshape_like(s.x);
}

/// Without repeats no sums are needed, and only that form has a shader.
Attributes summing(bool may_repeat = true) { return {{"reduction", may_repeat ? "add" : "none"}}; }

Value gather(const Site& s) {
  const Value indices = s.in(1).cast(DType::int64);
  const Attributes scattering = summing(!indices->type().has_rank(0));
  const int64_t axis = s.integer("axis") == 0 ? 0 : resolve_axis(s.integer("axis"), s.x.rank());
  if (axis == 0) return node("ScatterND", {zeros_like(s.x), indices.unsqueeze(-1), s.g}, scattering);
  const auto to_front = [&](int64_t rank, int64_t count) {
    Ints order = leading_axes(rank);
    std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + count);
    return order;
  };
  const Ints order = to_front(s.x.rank(), 1);
  const Value zeros = filled(node("Gather", {s.x.sizes(), s.x.ints(order)}), 0, s.g->dtype());
  const Value updates = s.g.transpose(to_front(s.y.rank(), indices.rank()));
  return node("ScatterND", {zeros, indices.unsqueeze(-1), updates}, scattering)
      .transpose(invert_permutation(order));
}

Value gather_elements(const Site& s) {
  const bool is_top_k = s.op.is("TopK");
  const Value indices = is_top_k ? Value(s.g.builder(), &s.op.output(1)) : s.in(1);
  return node("ScatterElements", {zeros_like(s.x), indices, s.g},
              summing(!is_top_k).set("axis", s.integer("axis")));
}

Value gather_tuples(const Site& s) {
  if (s.integer("batch_dims") != 0) return by_positions(s);
  return node("ScatterND", {zeros_like(s.x), s.in(1), s.g}, summing());
}

Value scatter(const Site& s) {
  const std::string& reduction = s.attributes().text("reduction");
  if (reduction != "none" && reduction != "add") refuse(concat({"with the reduction \"", reduction, "\""}));
  const Value indices = s.in(1);
  const auto put = [&](const Value& data, const Value& updates) {
    return node(s.op.type(), {data, indices, updates}, s.attributes());
  };
  const auto pick = [&](const Value& data) {
    return s.op.is("ScatterND") ? node("GatherND", {data, indices})
                                : node("GatherElements", {data, indices}, "axis", s.integer("axis"));
  };
  if (reduction == "add") return s.index == 0 ? s.g : pick(s.g);
  if (s.index == 0) return put(s.g, zeros_like(s.in(2)));
  // Of several updates to one place, only one shows.
  const Value own = positions_in(s.x);
  return where(equal(pick(put(filled(s.y.sizes(), 0, DType::int32), own)), own), pick(s.g), 0);
}

/// Interpolation is a matrix along each axis, which resizing an identity matrix brings out.
Value resize(const Site& s) {
  if (s.index != 0) refuse("for its roi and scales");
  if (resize_only_moves(s.attributes())) return by_positions(s);
  // Exporters write an empty tensor for an input that they leave out.
  const auto given = [&](size_t input) {
    return s.raw(input) && s.raw(input)->shape() != Dims{0} ? s.raw(input) : Value();
  };
  const bool crops = s.attributes().text("coordinate_transformation_mode") == "tf_crop_and_resize";
  const Value roi = crops ? given(1) : Value();
  const Value scales = given(2);
  if (scales && given(3)) refuse("where only a run tells whether scales or sizes are given");
  if (!scales && s.attributes().text("keep_aspect_ratio_policy") != "stretch")
    refuse("where it interpolates and keeps the aspect ratio");

  Attributes attributes = s.attributes();
  attributes.erase("axes").set("extrapolation_value", 0.0F);
  Ints axes = s.attributes().has("axes") ? s.attributes().ints("axes") : Ints();
  if (axes.empty()) axes = leading_axes(s.x.rank());
  const std::vector<double> factors =
      scales && scales->constant() ? numbers_in(*scales.get()) : std::vector<double>();
  Value g = s.g;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const auto axis = static_cast<int64_t>(resolve_axis(axes[i], s.x.rank()));
    const bool keeps_size =
        scales ? !factors.empty() && factors[i] == 1 : s.x.dims()[axis] == s.y.dims()[axis];
    if (keeps_size && !roi) continue;
    // The matrix has the rows of the input, which stay as they are, and the columns of the result.
    const auto for_columns = [&](double for_rows, const Value& values, int64_t entry) {
      return list(
          {values.scalar(for_rows, values->dtype()).unsqueeze(0), node("Gather", {values, g.ints({entry})})});
    };
    const Value rows = range(s.x.size(axis));
    const Value matrix =
        node("Resize",
             {equal(rows.unsqueeze(1), rows).cast(g->dtype()),
              roi ? list({for_columns(0, roi, i), for_columns(1, roi, std::ssize(axes) + i)}) : Value(),
              scales ? for_columns(1, scales, i) : Value(),
              scales ? Value() : list({s.x.size(axis), s.y.size(axis)})},
             attributes);
    g = node("MatMul", {g.swap_axes(axis, -1), matrix.swap_axes(0, 1)}).swap_axes(axis, -1);
  }
  return g;
}

using S = const Site&;

constexpr BuiltInRule rules[] = {
    {"Identity", view},
    {"Reshape", view},
    {"Flatten", view},
    {"Squeeze", view},
    {"Unsqueeze", view},
    {"Transpose", transpose},
    {"Expand", [](S s) { return sum_to(s.g, s.y->shape(), s.x); }},
    {"Tile", tile},
    {"DepthToSpace", depth_to_space},
    {"SpaceToDepth", [](S s) { return node("DepthToSpace", {s.g}, s.attributes()); }},
    {"Concat", concatenation},
    {"Split", split},
    {"Slice", slice},
    {"Pad", pad},
    {"Trilu", same_on_gradient},
    {"ReverseSequence", same_on_gradient},
    {"Compress", by_positions},
    {"Gather", gather},
    {"GatherElements", gather_elements},
    {"GatherND", gather_tuples},
    {"TopK", gather_elements},
    {"ScatterElements", scatter},
    {"ScatterND", scatter},
    {"Resize", resize},
};

}  // namespace

std::span<const BuiltInRule> movement_rules() { return rules; }

}  // namespace firecrest::gradients
