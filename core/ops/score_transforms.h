#pragma once

#include <span>

#include "core/ops/builder.h"

namespace firecrest {

/// The attribute `post_transform`, numbered as by TreeEnsemble. `softmax_zero` leaves out scores that are 0.
enum class ScoreTransform : uint8_t { none, softmax, logistic, softmax_zero, probit };

ScoreTransform score_transform_in(const Attributes& attributes);

/// For kernels, on the scores of one sample.
void transform_scores(ScoreTransform transform, std::span<double> scores);
/// For decompositions, on a float32 matrix with a row for each sample.
Variable& transform_scores(ScoreTransform transform, Variable& scores, Builder& b);

/// A classifier's outputs, given a column of scores for each class.
Replacement choose_best_class(const Operator& classifier, Variable& scores, Builder& b);

/// How one score stands for two classes.
enum class BinaryScore : uint8_t {
  /// The first class has its negative.
  margin,
  /// The first class has what it lacks to 1.
  probability,
};
/// A classifier's outputs, given one column of scores. The second class wins above the threshold.
Replacement choose_of_two_classes(const Operator& classifier, Variable& score, BinaryScore meaning,
                                  double threshold, Builder& b);

}  // namespace firecrest
