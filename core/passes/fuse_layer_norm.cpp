#include <algorithm>

#include "core/base/convert.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

/// A value and the first of the trailing axes that it is averaged over.
struct Averaged {
  Variable* value;
  size_t axis;

  friend bool operator==(const Averaged&, const Averaged&) = default;
};

/// ReduceMean(value) over trailing axes, keeping them.
std::optional<Averaged> match_mean(const Variable& mean) {
  const Operator* op = mean.producer_if("ReduceMean");
  if (!op || !op->attributes().flag("keepdims")) return std::nullopt;
  const std::optional<std::vector<bool>> reduced = reduced_axes(*op);
  if (!reduced || reduced->empty() || !reduced->back() || !std::is_sorted(reduced->begin(), reduced->end()))
    return std::nullopt;
  return Averaged{&op->input("data"),
                  static_cast<size_t>(std::count(reduced->begin(), reduced->end(), false))};
}

/// x - mean(x).
std::optional<Averaged> match_centered(const Variable& centered) {
  const Operator* sub = centered.producer_if("Sub");
  const std::optional<Averaged> mean = sub ? match_mean(sub->input("B")) : std::nullopt;
  return mean && mean->value == &sub->input("A") ? mean : std::nullopt;
}

/// mean((x - mean(x))^2). Some exporters compute the difference a second time for this.
std::optional<Averaged> match_variance(const Variable& variance) {
  const std::optional<Averaged> mean = match_mean(variance);
  const Operator* square = mean ? mean->value->producer() : nullptr;
  if (!square) return std::nullopt;
  const bool is_square =
      (square->is("Pow") && scalar_beside(square->input("Y"), square->input("X")) == 2.0) ||
      (square->is("Mul") && &square->input("A") == &square->input("B"));
  const std::optional<Averaged> centered = is_square ? match_centered(square->input(0)) : std::nullopt;
  return centered && centered->axis == mean->axis ? centered : std::nullopt;
}

std::optional<Ints> normalized_shape(const Variable& x, size_t axis) {
  return static_sizes(DimSpan(*x.shape()).subspan(axis));
}

}  // namespace

// (x - mean(x)) / sqrt(variance(x) + epsilon) is LayerNormalization with a scale of ones.
Replacement fuse_layer_norm(const Operator& div, Builder& b) {
  if (!div.is("Div") || div.output().dtype() != DType::float32) return no_change;
  const std::optional<Averaged> x = match_centered(div.input("A"));
  const Operator* root = div.input("B").producer_if("Sqrt");
  if (!x || !root) return no_change;
  const std::optional<Ints> shape = normalized_shape(*x->value, x->axis);
  for (const auto& [variance, operand] : either_order(root->input(0).producer(), "Add")) {
    const std::optional<double> epsilon = scalar_beside(*operand, *variance);
    if (!shape || !epsilon || match_variance(*variance) != x) continue;
    const Tensor ones = make_tensor(DType::float32, *shape, std::vector<double>(element_count(*shape), 1));
    return b.add("LayerNormalization", {x->value, &b.constant(Constant(ones))},
                 {{"axis", static_cast<int64_t>(x->axis)}, {"epsilon", static_cast<float>(*epsilon)}});
  }
  return no_change;
}

// A constant factor or addend of the normalised shape, after a LayerNormalization that has no bias yet.
Replacement fuse_layer_norm_affine(const Operator& op, Builder& b) {
  for (const auto& [value, operand] : either_order(&op, op.is("Mul") ? "Mul" : "Add")) {
    const Operator* norm = value->producer_if("LayerNormalization");
    if (!norm || norm->outputs().size() != 1 || norm->optional_input("B") || value->dtype() != DType::float32)
      continue;
    if (!value->shape() || !operand->constant() || !norm->input("Scale").constant()) continue;
    const size_t rank = value->shape()->size();
    const std::optional<Ints> shape =
        normalized_shape(*value, resolve_axis(norm->attributes().integer("axis"), rank));
    const Ints& given = operand->constant()->shape();
    if (!shape || given.size() < shape->size() || given.size() > rank ||
        operand->constant()->count() != element_count(*shape) || element_count(*shape) == 0 ||
        !std::ranges::equal(IntSpan(given).last(shape->size()), *shape)) {
      continue;
    }
    Variable* fitted = &b.reshape(*operand, *shape);
    Variable* scale = &norm->input("Scale");
    if (op.is("Mul"))
      return b.copy(*norm, {&norm->input("X"), &b.add("Mul", {scale, fitted})}, norm->attributes());
    return b.copy(*norm, {&norm->input("X"), scale, fitted}, norm->attributes());
  }
  return no_change;
}

}  // namespace firecrest::rules
