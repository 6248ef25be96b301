#include "core/base/convert.h"
#include "core/ops/ml_common.h"
#include "core/ops/score_transforms.h"

namespace firecrest {
namespace {

/// The rows of the coefficients. A classifier of two classes may have just one.
size_t score_count(const OpDef& def, const Attributes& attributes) {
  const size_t intercepts = reals_in(attributes, "intercepts").size();
  const size_t coefficients = attributes.reals("coefficients").size();
  const bool is_classifier = def.name == "LinearClassifier";
  int64_t count = is_classifier ? static_cast<int64_t>(length_of(class_labels(attributes)))
                                : attributes.integer("targets");
  if (is_classifier && count == 2 && intercepts == 1) count = 1;
  if (count < 1 || coefficients == 0 || static_cast<int64_t>(coefficients) % count != 0)
    reject({"Its ", coefficients, " coefficients cannot be divided among ", count, " scores."});
  if (intercepts > 0) check_length("intercepts", intercepts, static_cast<size_t>(count));
  return static_cast<size_t>(count);
}

void infer_linear(Inference& in) {
  const size_t count = score_count(in.def(), in.attributes());
  check_feature_count(in, in.attributes().reals("coefficients").size() / count);
  if (in.output_count() == 1) return in.set_shape({sample_count(in), static_cast<int64_t>(count)});
  in.set_shape({sample_count(in)}, 0);
  in.set_shape({sample_count(in), static_cast<int64_t>(length_of(class_labels(in.attributes())))}, 1);
}

Variable& linear_scores(const Operator& op, Builder& b) {
  const Attributes& attributes = op.attributes();
  const auto count = static_cast<int64_t>(score_count(op.def(), attributes));
  const std::vector<double> coefficients = numbers_in(attributes, "coefficients");
  const Tensor weights = make_tensor(DType::float32, {count, std::ssize(coefficients) / count}, coefficients);
  Variable& x = b.add("Flatten", {&b.cast(op.input(0), DType::float32)}, {{"axis", int64_t{-1}}});
  Variable* intercepts = reals_in(attributes, "intercepts").empty()
                             ? nullptr
                             : &list_constant(*attributes.find("intercepts"), b);
  return b.add("Gemm", {&x, &b.constant(Constant(weights)), intercepts}, {{"transB", int64_t{1}}});
}

Replacement decompose_regressor(const Operator& op, Builder& b) {
  return transform_scores(score_transform_in(op.attributes()), linear_scores(op, b), b);
}

Replacement decompose_classifier(const Operator& op, Builder& b) {
  Variable& scores = linear_scores(op, b);
  if (score_count(op.def(), op.attributes()) == length_of(class_labels(op.attributes())))
    return choose_best_class(op, scores, b);
  // The specification is silent on one score for two classes. This is ONNX Runtime's reading of a plain one.
  const bool is_plain = score_transform_in(op.attributes()) == ScoreTransform::none;
  return choose_of_two_classes(op, scores, is_plain ? BinaryScore::probability : BinaryScore::margin, 0, b);
}

OpDef& with_coefficients(OpDef& def) {
  return def.required_attribute("coefficients", AttributeKind::reals)
      .optional_attribute("intercepts", AttributeKind::reals)
      .infer(infer_linear);
}

}  // namespace

void define_linear_models(OpDefs& ops) {
  with_coefficients(define_predictor(ops, "LinearRegressor", "Scores that are linear in the features."))
      .output("Y", DType::float32)
      .integer("targets", 1)
      .decompose(decompose_regressor);

  with_coefficients(
      define_classifier(ops, "LinearClassifier", "Classes from linear scores.", "classlabels_ints"))
      .integer("multi_class", 0)
      .decompose(decompose_classifier);
}

}  // namespace firecrest
