#pragma once

#include <span>
#include <vector>

#include "core/ops/score_transforms.h"

namespace firecrest {

/// The checked attributes of an SVMClassifier or SVMRegressor, which must outlive it. It turns a sample's
/// measures against its vectors, where the work lies, into a prediction.
class SupportVectorMachine {
 public:
  SupportVectorMachine(const OpDef& def, const Attributes& attributes);

  /// A row of features for each. A model without support vectors has its coefficients here.
  std::span<const float> vectors() const { return vectors_; }
  size_t vector_count() const { return vector_count_; }
  size_t feature_count() const { return vectors_.size() / vector_count_; }
  /// Whether a measure is a squared distance. Otherwise it is a dot product.
  bool measures_distance() const { return kernel_ == Kernel::radial; }
  size_t score_count() const;
  size_t workspace_size() const;

  /// `workspace` starts with the measures. Gives the position of the class.
  size_t predict(std::span<double> workspace, float* scores) const;

 private:
  enum class Kernel : uint8_t { linear, polynomial, radial, sigmoid };

  void read_classifier(const Attributes& attributes);
  size_t pair_count() const { return classes_ * (classes_ - 1) / 2; }
  double kernel_of(double measure) const;
  double weighted_sum(size_t row, size_t begin, size_t end, std::span<const double> kernels) const;
  size_t hold_contests(std::span<const double> kernels, std::span<double> margins,
                       std::span<double> wins) const;
  void couple_probabilities(std::span<const double> margins, std::span<double> room,
                            std::span<double> result) const;

  std::span<const float> vectors_;
  std::span<const float> coefficients_;
  std::span<const float> rho_;
  std::span<const float> sigmoid_scales_;
  std::span<const float> sigmoid_shifts_;
  /// Where the vectors of each class start, and then their end.
  std::vector<size_t> class_starts_;
  size_t vector_count_ = 0;
  /// 0 for a regressor.
  size_t classes_ = 0;
  bool has_support_vectors_ = false;
  bool gives_signs_ = false;
  Kernel kernel_ = Kernel::linear;
  double gamma_ = 0;
  double coef0_ = 0;
  double degree_ = 0;
  ScoreTransform transform_;
};

}  // namespace firecrest
