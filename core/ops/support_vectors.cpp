#include "core/ops/support_vectors.h"

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/ops/attribute_constants.h"
#include "core/ops/ml_common.h"

namespace firecrest {
namespace {

constexpr std::string_view kernel_names[] = {"LINEAR", "POLY", "RBF", "SIGMOID"};
constexpr size_t max_classes = 1 << 12;

size_t position_of_largest(std::span<const double> values) {
  return std::ranges::max_element(values) - values.begin();
}

/// Minimises p'Qp over the distributions p, by the iteration of Wu, Lin and Weng. It stops where LIBSVM does,
/// since that decides the third decimal.
void minimize_over_distributions(std::span<const double> q, std::span<double> qp, std::span<double> p) {
  const size_t count = p.size();
  std::ranges::fill(p, 1.0 / static_cast<double>(count));
  for (int round = 0; round < 100; ++round) {
    double pqp = 0;
    for (size_t row = 0; row < count; ++row) {
      qp[row] = 0;
      for (size_t column = 0; column < count; ++column) qp[row] += q[row * count + column] * p[column];
      pqp += p[row] * qp[row];
    }
    const double tolerance = 0.005 / static_cast<double>(count);
    if (std::ranges::all_of(qp, [&](double value) { return std::abs(value - pqp) < tolerance; })) return;
    for (size_t row = 0; row < count; ++row) {
      const double diagonal = q[row * count + row];
      const double step = (pqp - qp[row]) / diagonal;
      const double total = 1 + step;
      p[row] += step;
      pqp = (pqp + step * (step * diagonal + 2 * qp[row])) / (total * total);
      for (size_t column = 0; column < count; ++column) {
        qp[column] = (qp[column] + step * q[row * count + column]) / total;
        p[column] /= total;
      }
    }
  }
}

void infer_machine(Inference& in) {
  const SupportVectorMachine machine(in.def(), in.attributes());
  check_feature_count(in, machine.feature_count());
  in.set_shape({sample_count(in)}, 0);
  in.set_shape({sample_count(in), static_cast<int64_t>(machine.score_count())}, in.output_count() - 1);
}

void predict(const KernelCall& call) {
  const SupportVectorMachine machine(call.def, call.attributes);
  const size_t features = machine.feature_count();
  const std::vector<double> x = read_as<double>(call.inputs[0]);
  std::vector<double> workspace(machine.workspace_size());
  std::vector<size_t> classes(sample_count(call.inputs[0]));
  for (size_t sample = 0; sample < classes.size(); ++sample) {
    for (size_t vector = 0; vector < machine.vector_count(); ++vector) {
      workspace[vector] = 0;
      for (size_t feature = 0; feature < features; ++feature) {
        const double a = x[sample * features + feature];
        const double b = machine.vectors()[vector * features + feature];
        workspace[vector] += machine.measures_distance() ? (a - b) * (a - b) : a * b;
      }
    }
    classes[sample] =
        machine.predict(workspace, &call.outputs.back().elements<float>()[sample * machine.score_count()]);
  }
  if (call.outputs.size() == 1) return;
  const Ints labels =
      read_as<int64_t>(as_constant(class_labels(call.attributes), call.strings).load().view());
  Ints chosen(classes.size());
  std::ranges::transform(classes, chosen.begin(), [&](size_t position) { return labels[position]; });
  write_from(chosen, call.outputs[0]);
}

OpDef& with_machine(OpDef& def) {
  return with_attributes(def, AttributeKind::reals,
                         {"support_vectors", "coefficients", "rho", "kernel_params"})
      .choice("kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"})
      .infer(infer_machine)
      .reference(predict);
}

}  // namespace

SupportVectorMachine::SupportVectorMachine(const OpDef& def, const Attributes& attributes)
    : vectors_(reals_in(attributes, "support_vectors")),
      coefficients_(reals_in(attributes, "coefficients")),
      rho_(reals_in(attributes, "rho")),
      transform_(score_transform_in(attributes)) {
  if (def.name == "SVMClassifier") {
    read_classifier(attributes);
  } else {
    gives_signs_ = attributes.flag("one_class");
    has_support_vectors_ = attributes.flag("n_supports");
    vector_count_ = has_support_vectors_ ? coefficients_.size() : 1;
    if (has_support_vectors_ && attributes.integer("n_supports") != std::ssize(coefficients_))
      reject(
          {"It has ", attributes.integer("n_supports"), " supports and ", vector_count_, " coefficients."});
  }
  if (!has_support_vectors_) vectors_ = coefficients_;
  if (vectors_.empty() || vectors_.size() % vector_count_ != 0)
    reject({"Its ", vectors_.size(), " values cannot be divided into ", vector_count_, " vectors."});
  if (rho_.empty()) reject({"The attribute \"rho\" is missing."});
  if (!has_support_vectors_) return;
  kernel_ =
      static_cast<Kernel>(std::ranges::find(kernel_names, attributes.text("kernel_type")) - kernel_names);
  if (const std::span<const float> parameters = reals_in(attributes, "kernel_params"); !parameters.empty()) {
    check_length("kernel_params", parameters.size(), 3);
    gamma_ = parameters[0];
    coef0_ = parameters[1];
    degree_ = parameters[2];
  }
}

void SupportVectorMachine::read_classifier(const Attributes& attributes) {
  classes_ = length_of(class_labels(attributes));
  if (classes_ < 2 || classes_ > max_classes)
    reject({"It has ", classes_, " classes; expected 2 to ", max_classes, "."});
  class_starts_ = {0};
  for (const int64_t count : ints_in(attributes, "vectors_per_class")) {
    if (count < 0 || count > static_cast<int64_t>(vectors_.size() - class_starts_.back()))
      reject({"The attribute \"vectors_per_class\" does not fit the support vectors."});
    class_starts_.push_back(class_starts_.back() + static_cast<size_t>(count));
  }
  has_support_vectors_ = class_starts_.back() > 0;
  vector_count_ = has_support_vectors_ ? class_starts_.back() : classes_;
  if (!has_support_vectors_) return;
  check_length("vectors_per_class", class_starts_.size() - 1, classes_);
  if (coefficients_.size() != uint64_t{classes_ - 1} * vector_count_)
    reject({"It has ", coefficients_.size(), " coefficients; expected ", classes_ - 1, " for each vector."});
  check_length("rho", rho_.size(), pair_count());
  sigmoid_scales_ = reals_in(attributes, "prob_a");
  sigmoid_shifts_ = reals_in(attributes, "prob_b");
  if (!sigmoid_scales_.empty()) check_length("prob_a", sigmoid_scales_.size(), pair_count());
  check_length("prob_b", sigmoid_shifts_.size(), sigmoid_scales_.size());
}

size_t SupportVectorMachine::score_count() const {
  if (classes_ == 0) return 1;
  return has_support_vectors_ && sigmoid_scales_.empty() && classes_ > 2 ? pair_count() : classes_;
}

// The measures, the scores, a margin for each pair of classes, and a matrix and a vector over the classes.
size_t SupportVectorMachine::workspace_size() const {
  return vector_count_ + score_count() + pair_count() + classes_ * (classes_ + 1);
}

double SupportVectorMachine::kernel_of(double measure) const {
  if (kernel_ == Kernel::linear) return measure;
  if (kernel_ == Kernel::radial) return std::exp(-gamma_ * measure);
  const double affine = gamma_ * measure + coef0_;
  return kernel_ == Kernel::sigmoid ? std::tanh(affine) : std::pow(affine, degree_);
}

double SupportVectorMachine::weighted_sum(size_t row, size_t begin, size_t end,
                                          std::span<const double> kernels) const {
  double sum = 0;
  for (size_t vector = begin; vector < end; ++vector)
    sum += coefficients_[row * vector_count_ + vector] * kernels[vector];
  return sum;
}

size_t SupportVectorMachine::hold_contests(std::span<const double> kernels, std::span<double> margins,
                                           std::span<double> wins) const {
  std::ranges::fill(wins, 0);
  size_t pair = 0;
  for (size_t first = 0; first < classes_; ++first) {
    for (size_t second = first + 1; second < classes_; ++second, ++pair) {
      margins[pair] = rho_[pair] +
                      weighted_sum(second - 1, class_starts_[first], class_starts_[first + 1], kernels) +
                      weighted_sum(first, class_starts_[second], class_starts_[second + 1], kernels);
      ++wins[margins[pair] > 0 ? first : second];
    }
  }
  return position_of_largest(wins);
}

void SupportVectorMachine::couple_probabilities(std::span<const double> margins, std::span<double> room,
                                                std::span<double> result) const {
  constexpr double least = 1e-7;
  const std::span<double> q = room.first(classes_ * classes_);
  std::ranges::fill(q, 0);
  size_t pair = 0;
  for (size_t first = 0; first < classes_; ++first) {
    for (size_t second = first + 1; second < classes_; ++second, ++pair) {
      const double odds_against = std::exp(margins[pair] * sigmoid_scales_[pair] + sigmoid_shifts_[pair]);
      const double wins = std::clamp(1 / (1 + odds_against), least, 1 - least);
      q[first * classes_ + first] += (1 - wins) * (1 - wins);
      q[second * classes_ + second] += wins * wins;
      q[first * classes_ + second] = q[second * classes_ + first] = -wins * (1 - wins);
    }
  }
  minimize_over_distributions(q, room.subspan(q.size()), result);
}

size_t SupportVectorMachine::predict(std::span<double> workspace, float* scores) const {
  const std::span<double> kernels = workspace.first(vector_count_);
  const std::span<double> result = workspace.subspan(vector_count_, score_count());
  const std::span<double> margins = workspace.subspan(vector_count_ + result.size(), pair_count());
  const std::span<double> room = workspace.last(classes_ * (classes_ + 1));
  for (double& value : kernels) value = kernel_of(value);
  size_t chosen = 0;
  if (!has_support_vectors_) {
    for (size_t index = 0; index < result.size(); ++index) result[index] = kernels[index] + rho_[0];
    chosen = position_of_largest(result);
  } else if (classes_ == 0) {
    result[0] = weighted_sum(0, 0, vector_count_, kernels) + rho_[0];
  } else {
    chosen = hold_contests(kernels, margins, room.first(classes_));
    if (!sigmoid_scales_.empty()) {
      couple_probabilities(margins, room, result);
    } else {
      std::ranges::copy_backward(margins, result.end());
      if (classes_ == 2) result[0] = -margins[0];
    }
  }
  if (gives_signs_) result[0] = result[0] > 0 ? 1 : -1;
  transform_scores(transform_, result);
  narrow<double>(result, DType::float32, scores);
  return chosen;
}

void define_support_vector_machines(OpDefs& ops) {
  with_machine(define_predictor(ops, "SVMRegressor", "A score from a support vector machine."))
      .output("Y", DType::float32)
      .integer("n_supports", 0)
      .integer("one_class", 0);

  OpDef& classifier =
      define_classifier(ops, "SVMClassifier", "Classes from a support vector machine.", "classlabels_ints");
  with_attributes(with_machine(classifier), AttributeKind::reals, {"prob_a", "prob_b"})
      .optional_attribute("vectors_per_class", AttributeKind::integers);
}

}  // namespace firecrest
