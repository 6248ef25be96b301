#include "core/ops/score_transforms.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/ops/ml_common.h"

namespace firecrest {
namespace {

constexpr std::string_view transform_names[] = {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"};
constexpr double counts_as_zero = 1e-7;

// ONNX's evaluator and ONNX Runtime both take Winitzki's approximation of the inverse error function.
constexpr double winitzki_a = 0.147;
constexpr double winitzki_b = 2 / (std::numbers::pi * winitzki_a);

double probit(double probability) {
  const double x = 2 * probability - 1;
  const double log = std::log((1 - x) * (1 + x));
  const double v = winitzki_b + log / 2;
  return std::copysign(std::sqrt(2 * (std::sqrt(v * v - log / winitzki_a) - v)), x);
}

Variable& probit(Variable& probability, Builder& b) {
  const auto with = [&](std::string_view op, Variable& value, double number) -> Variable& {
    return b.add(op, {&value, &b.scalar(number, DType::float32)});
  };
  Variable& x = with("Sub", with("Mul", probability, 2), 1);
  Variable& log = b.add("Log", {&b.add("Mul", {&with("Add", b.add("Neg", {&x}), 1), &with("Add", x, 1)})});
  Variable& v = with("Add", with("Mul", log, 0.5), winitzki_b);
  Variable& root = b.add("Sqrt", {&b.add("Sub", {&b.add("Mul", {&v, &v}), &with("Div", log, winitzki_a)})});
  Variable& square = b.add("Relu", {&with("Mul", b.add("Sub", {&root, &v}), 2)});
  return b.add("Mul", {&b.add("Sign", {&x}), &b.add("Sqrt", {&square})});
}

void softmax(std::span<double> scores, bool skips_zeros) {
  const double largest = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores)
    sum += score = skips_zeros && std::abs(score) <= counts_as_zero ? 0 : std::exp(score - largest);
  for (double& score : scores) score /= sum;
}

Replacement with_labels(const Operator& classifier, Variable& chosen, Variable& scores, Builder& b) {
  Variable& labels = list_constant(class_labels(classifier.attributes()), b);
  return std::vector{&b.add("Gather", {&labels, &chosen}),
                     &transform_scores(score_transform_in(classifier.attributes()), scores, b)};
}

}  // namespace

ScoreTransform score_transform_in(const Attributes& attributes) {
  const auto* name = std::get_if<std::string>(attributes.find("post_transform"));
  const int64_t number = name ? std::ranges::find(transform_names, *name) - std::begin(transform_names)
                              : attributes.integer("post_transform");
  if (number < 0 || number >= std::ssize(transform_names))
    reject({"The attribute \"post_transform\" is ", number, "; expected 0 to 4."});
  return static_cast<ScoreTransform>(number);
}

void transform_scores(ScoreTransform transform, std::span<double> scores) {
  if (transform == ScoreTransform::logistic) {
    for (double& score : scores) score = 1 / (1 + std::exp(-score));
  } else if (transform == ScoreTransform::probit) {
    for (double& score : scores) score = probit(score);
  } else if (transform != ScoreTransform::none) {
    softmax(scores, transform == ScoreTransform::softmax_zero);
  }
}

Variable& transform_scores(ScoreTransform transform, Variable& scores, Builder& b) {
  if (transform == ScoreTransform::none) return scores;
  if (transform == ScoreTransform::logistic) return b.add("Sigmoid", {&scores});
  if (transform == ScoreTransform::probit) return probit(scores, b);
  if (transform == ScoreTransform::softmax) return b.add("Softmax", {&scores});
  Variable& is_zero =
      b.add("LessOrEqual", {&b.add("Abs", {&scores}), &b.scalar(counts_as_zero, DType::float32)});
  return b.add("Softmax", {&b.add("Where", {&is_zero, &b.scalar(-INFINITY, DType::float32), &scores})});
}

Replacement choose_best_class(const Operator& classifier, Variable& scores, Builder& b) {
  Variable& best = b.add("ArgMax", {&scores}, {{"axis", int64_t{1}}, {"keepdims", int64_t{0}}});
  return with_labels(classifier, best, scores, b);
}

Replacement choose_of_two_classes(const Operator& classifier, Variable& score, BinaryScore meaning,
                                  double threshold, Builder& b) {
  Variable& second_wins = b.add("Greater", {&b.squeeze(score, {1}), &b.scalar(threshold, DType::float32)});
  Variable& first = meaning == BinaryScore::margin ? b.add("Neg", {&score})
                                                   : b.add("Sub", {&b.scalar(1, DType::float32), &score});
  return with_labels(classifier, b.cast(second_wins, DType::int64), b.concat({&first, &score}, 1), b);
}

}  // namespace firecrest
