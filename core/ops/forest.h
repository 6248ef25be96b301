#pragma once

#include <span>
#include <vector>

#include "core/graph/op_def.h"
#include "core/ops/score_transforms.h"

namespace firecrest {

/// The trees of any of the three ensemble operators, in one form, with all links checked.
struct Forest {
  /// Numbered as by TreeEnsemble, like `Aggregate`.
  enum class Test : uint8_t { at_most, less, at_least, greater, equal, unequal, member };
  enum class Aggregate : uint8_t { average, sum, min, max };
  /// The position of a branch, or the complement of a leaf's.
  using Link = int32_t;

  struct Branch {
    Test test;
    bool holds_for_nan;
    uint32_t feature;
    /// For `member`, a position in `sets`.
    double threshold;
    Link if_true;
    Link if_false;
  };

  struct Vote {
    uint32_t target;
    double weight;
  };

  /// Throws for a malformed ensemble.
  Forest(const OpDef& def, const Attributes& attributes);

  void check_features(int64_t available) const;
  std::span<const Vote> votes_of(Link leaf) const {
    return std::span(votes).subspan(first_votes[~leaf], first_votes[~leaf + 1] - first_votes[~leaf]);
  }

  // The scores of a sample are: `start`, `add` for the leaf of each tree, `finish`.
  void start(std::span<double> scores) const;
  void add(Link leaf, double* scores) const;
  void finish(std::span<double> scores) const;

  std::vector<Link> roots;
  std::vector<Branch> branches;
  /// Each is sorted.
  std::vector<std::vector<double>> sets;
  std::vector<Vote> votes;
  /// For each leaf, and then the end.
  std::vector<uint32_t> first_votes;
  size_t targets = 0;
  /// Empty, or one for each target.
  std::vector<double> base_values;
  Aggregate aggregate = Aggregate::sum;
  ScoreTransform transform = ScoreTransform::none;
};

/// The scores that the ensemble gives each sample.
size_t target_count(const Attributes& attributes);

}  // namespace firecrest
