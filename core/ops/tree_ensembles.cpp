#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/ops/forest.h"
#include "core/ops/ml_common.h"

namespace firecrest {
namespace {

bool holds(const Forest& forest, const Forest::Branch& branch, double x) {
  if (std::isnan(x)) return branch.holds_for_nan;
  const double threshold = branch.threshold;
  if (branch.test == Forest::Test::member)
    return std::ranges::binary_search(forest.sets[static_cast<size_t>(threshold)], x);
  const bool outcomes[] = {x <= threshold,  (x < threshold), x >= threshold,
                           (x > threshold), x == threshold,  x != threshold};
  return outcomes[static_cast<size_t>(branch.test)];
}

void predict(const KernelCall& call) {
  const Forest forest(call.def, call.attributes);
  const auto features = static_cast<size_t>(call.inputs[0].shape.back());
  forest.check_features(call.inputs[0].shape.back());
  const std::vector<double> x = read_as<double>(call.inputs[0]);
  std::vector<double> all_scores(call.outputs[0].count());
  for (size_t sample = 0; sample < sample_count(call.inputs[0]); ++sample) {
    const std::span<double> scores = std::span(all_scores).subspan(sample * forest.targets, forest.targets);
    forest.start(scores);
    for (Forest::Link link : forest.roots) {
      while (link >= 0) {
        const Forest::Branch& branch = forest.branches[link];
        link =
            holds(forest, branch, x[sample * features + branch.feature]) ? branch.if_true : branch.if_false;
      }
      forest.add(link, scores.data());
    }
    forest.finish(scores);
  }
  write_from(all_scores, call.outputs[0]);
}

Dims scores_shape(const Inference& in) {
  return {sample_count(in), static_cast<int64_t>(target_count(in.attributes()))};
}

void infer_scores(Inference& in) { in.set_shape(scores_shape(in)); }

void infer_classifier(Inference& in) {
  in.set_shape({sample_count(in)}, 0);
  in.set_shape(scores_shape(in), 1);
}

/// Those of a regressor that gives the classifier's scores before their transform.
Attributes as_regressor(const Attributes& classifier) {
  constexpr std::string_view votes = "class_";
  Attributes regressor = {{"n_targets", static_cast<int64_t>(target_count(classifier))}};
  for (const auto& [name, value] : classifier) {
    if (name.starts_with(votes)) regressor.set(concat({"target_", name.substr(votes.size())}), value);
    if (name.starts_with("nodes_")) regressor.set(name, value);
  }
  return regressor;
}

void set_base_values(const Attributes& classifier, const std::vector<double>& values, Attributes& regressor) {
  if (values.empty()) return;
  if (const auto* given = std::get_if<Constant>(classifier.find("base_values_as_tensor"))) {
    regressor.set("base_values_as_tensor",
                  Constant(make_tensor(given->dtype(), {std::ssize(values)}, values)));
  } else {
    regressor.set("base_values", Floats(values.begin(), values.end()));
  }
}

// Converters write a two-class model with votes for just one class, and mean the second whichever they name.
// As in ONNX Runtime, that score is a probability if no weight is negative, and else a margin.
Replacement decompose_classifier(const Operator& op, Builder& b) {
  const Attributes& attributes = op.attributes();
  Attributes regressor = as_regressor(attributes);
  std::vector<double> base_values = numbers_in(attributes, "base_values");
  const IntSpan classes = ints_in(attributes, "class_ids");
  const bool has_one_score = target_count(attributes) == 2 &&
                             std::ranges::adjacent_find(classes, std::not_equal_to()) == classes.end();
  if (has_one_score) {
    regressor.set("n_targets", int64_t{1}).set("target_ids", Ints(classes.size()));
    if (base_values.size() == 2) base_values = {base_values[classes.empty() ? 0 : classes[0] != 0]};
  } else if (base_values.size() == 1) {
    base_values.resize(target_count(attributes));
  }
  set_base_values(attributes, base_values, regressor);
  Variable& scores = b.add("TreeEnsembleRegressor", {&op.input(0)}, std::move(regressor));
  if (!has_one_score) return choose_best_class(op, scores, b);

  const bool is_probability =
      score_transform_in(attributes) != ScoreTransform::logistic &&
      std::ranges::none_of(numbers_in(attributes, "class_weights"), [](double weight) { return weight < 0; });
  return is_probability ? choose_of_two_classes(op, scores, BinaryScore::probability, 0.5, b)
                        : choose_of_two_classes(op, scores, BinaryScore::margin, 0, b);
}

OpDef& with_named_nodes(OpDef& def) {
  with_attributes(def, AttributeKind::integers,
                  {"nodes_treeids", "nodes_nodeids", "nodes_featureids", "nodes_truenodeids",
                   "nodes_falsenodeids", "nodes_missing_value_tracks_true"});
  with_attributes(def, AttributeKind::reals, {"nodes_values", "nodes_hitrates", "base_values"});
  with_attributes(def, AttributeKind::tensor,
                  {"nodes_values_as_tensor", "nodes_hitrates_as_tensor", "base_values_as_tensor"});
  return def.optional_attribute("nodes_modes", AttributeKind::texts);
}

}  // namespace

void define_tree_ensembles(OpDefs& ops) {
  OpDef& regressor = define_predictor(ops, "TreeEnsembleRegressor", "Scores from decision trees.");
  with_attributes(with_named_nodes(regressor), AttributeKind::integers,
                  {"target_treeids", "target_nodeids", "target_ids"})
      .output("Y", DType::float32)
      .optional_attribute("target_weights", AttributeKind::reals)
      .optional_attribute("target_weights_as_tensor", AttributeKind::tensor)
      .required_attribute("n_targets", AttributeKind::integer)
      .choice("aggregate_function", {"SUM", "AVERAGE", "MIN", "MAX"})
      .infer(infer_scores)
      .reference(predict);

  OpDef& classifier =
      define_classifier(ops, "TreeEnsembleClassifier", "Classes from decision trees.", "classlabels_int64s");
  with_attributes(with_named_nodes(classifier), AttributeKind::integers,
                  {"class_treeids", "class_nodeids", "class_ids"})
      .optional_attribute("class_weights", AttributeKind::reals)
      .optional_attribute("class_weights_as_tensor", AttributeKind::tensor)
      .infer(infer_classifier)
      .decompose(decompose_classifier);

  OpDef& ensemble = define_ml(ops, "TreeEnsemble", "Scores from decision trees, which may test membership.");
  for (const char* name : {"tree_roots", "nodes_featureids", "nodes_truenodeids", "nodes_trueleafs",
                           "nodes_falsenodeids", "nodes_falseleafs", "leaf_targetids"})
    ensemble.required_attribute(name, AttributeKind::integers);
  for (const char* name : {"nodes_modes", "nodes_splits", "leaf_weights"})
    ensemble.required_attribute(name, AttributeKind::tensor);
  with_attributes(ensemble, AttributeKind::tensor, {"membership_values", "nodes_hitrates"})
      .since(5)
      .input("X", DType::float16 | DType::float32 | DType::float64)
      .rank(2)
      .output("Y", Like{"X"})
      .optional_attribute("nodes_missing_value_tracks_true", AttributeKind::integers)
      .required_attribute("n_targets", AttributeKind::integer)
      .integer("aggregate_function", 1)
      .integer("post_transform", 0)
      .infer(infer_scores)
      .reference(predict);
}

}  // namespace firecrest
