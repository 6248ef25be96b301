#include <algorithm>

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

/// What the value is the `exponent`-th power of, or null.
Variable* base_of(const Variable& value, double exponent) {
  const Operator* op = value.producer();
  if (!op) return nullptr;
  if (op->is("Div") && exponent == -1)
    return scalar_beside(op->input("A"), op->input("B")) == 1.0 ? &op->input("B") : nullptr;
  const bool matches = (op->is("Pow") && scalar_beside(op->input("Y"), op->input("X")) == exponent) ||
                       (op->is("Mul") && exponent == 2 && &op->input("A") == &op->input("B")) ||
                       (op->is("Sqrt") && exponent == 0.5) || (op->is("Reciprocal") && exponent == -1);
  return matches ? &op->input(0) : nullptr;
}

/// numerator / sqrt(mean(squared^2) + epsilon).
struct Standardized {
  Variable* numerator;
  Averaged squared;
  double epsilon;
};

std::optional<Standardized> match_under_root(Variable* numerator, Variable* radicand) {
  if (!radicand) return std::nullopt;
  double epsilon = 0;
  for (const auto& [term, operand] : either_order(radicand->producer(), "Add")) {
    if (const std::optional<double> number = scalar_beside(*operand, *term)) {
      radicand = term;
      epsilon = *number;
    }
  }
  const std::optional<Averaged> mean = match_mean(*radicand);
  Variable* squared = mean ? base_of(*mean->value, 2) : nullptr;
  if (!squared) return std::nullopt;
  return Standardized{numerator, {squared, mean->axis}, epsilon};
}

/// A quotient by the root, or a product with its reciprocal.
std::optional<Standardized> match_standardized(const Operator& op) {
  if ((!op.is("Div") && !op.is("Mul")) || op.output().dtype() != DType::float32) return std::nullopt;
  if (op.is("Div")) return match_under_root(&op.input("A"), base_of(op.input("B"), 0.5));
  for (const auto& [numerator, factor] : either_order(&op, "Mul")) {
    const Variable* root = base_of(*factor, -1);
    if (auto match = match_under_root(numerator, root ? base_of(*root, 0.5) : base_of(*factor, -0.5)))
      return match;
  }
  return std::nullopt;
}

std::optional<Ints> normalized_shape(const Variable& x, size_t axis) {
  return static_sizes(DimSpan(*x.shape()).subspan(axis));
}

Replacement norm_with_unit_scale(std::string_view op_type, Averaged x, double epsilon, Builder& b) {
  const std::optional<Ints> shape = normalized_shape(*x.value, x.axis);
  if (!shape || element_count(*shape) == 0) return no_change;
  const auto fill = [](const TensorView& into) { std::ranges::fill(into.elements<float>(), 1.0F); };
  return b.add(op_type, {x.value, &b.constant(Constant(DType::float32, *shape, fill))},
               {{"axis", static_cast<int64_t>(x.axis)}, {"epsilon", static_cast<float>(epsilon)}});
}

}  // namespace

// (x - mean(x)) / sqrt(variance(x) + epsilon). Some exporters compute the difference twice.
Replacement fuse_layer_norm(const Operator& op, Builder& b) {
  const std::optional<Standardized> match = match_standardized(op);
  const std::optional<Averaged> x = match ? match_centered(*match->numerator) : std::nullopt;
  if (!x || x->axis != match->squared.axis || match_centered(*match->squared.value) != x) return no_change;
  return norm_with_unit_scale("LayerNormalization", *x, match->epsilon, b);
}

// x / sqrt(mean(x^2) + epsilon).
Replacement fuse_rms_norm(const Operator& op, Builder& b) {
  const std::optional<Standardized> match = match_standardized(op);
  if (!match || match->numerator != match->squared.value) return no_change;
  return norm_with_unit_scale("RMSNormalization", match->squared, match->epsilon, b);
}

// A constant factor of the normalised shape after a norm whose scale is 1, or an addend after a
// LayerNormalization. Neither may have a bias yet.
Replacement fuse_norm_affine(const Operator& op, Builder& b) {
  for (const auto& [value, operand] : either_order(&op, op.is("Mul") ? "Mul" : "Add")) {
    const Operator* norm = value->producer();
    if (!norm || !(norm->is("LayerNormalization") || (norm->is("RMSNormalization") && op.is("Mul"))))
      continue;
    if (norm->outputs().size() != 1 || norm->inputs().size() != 2 || value->dtype() != DType::float32)
      continue;
    if (!value->shape() || !operand->constant() || !broadcasts_into(*operand, *value)) continue;
    const size_t axis = resolve_axis(norm->attributes().integer("axis"), value->shape()->size());
    const std::optional<Ints> shape = normalized_shape(*value, axis);
    const Ints& given = operand->constant()->shape();
    if (!shape || given.size() < shape->size() || operand->constant()->count() != element_count(*shape) ||
        element_count(*shape) == 0 || !std::ranges::equal(IntSpan(given).last(shape->size()), *shape)) {
      continue;
    }
    Variable& scale = norm->input(1);
    if (op.is("Add"))
      return b.copy(*norm, {&norm->input(0), &scale, &b.reshape(*operand, *shape)}, norm->attributes());
    if (!scale.constant() || std::ranges::count(numbers_in(scale), 1.0) != scale.constant()->count())
      continue;
    return b.copy(*norm, {&norm->input(0), &b.reshape(*operand, *shape)}, norm->attributes());
  }
  return no_change;
}

}  // namespace firecrest::rules
