#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/cpu/steps.h"
#include "core/ops/forest.h"
#include "core/ops/ml_common.h"

namespace firecrest {
namespace {

using Link = Forest::Link;
using Test = Forest::Test;

/// Samples that go through a tree together, while it is in the cache.
constexpr size_t block_size = 32;

/// A branch whose test is `at_most`, `equal` or `member`.
struct Node {
  double threshold;
  uint32_t feature;
  Test test;
  bool holds_for_nan;
  /// By whether the test holds, so that the choice takes no jump.
  Link next[2];
};

Node lay_out(Forest::Branch branch) {
  if (branch.test == Test::less || branch.test == Test::at_least) {
    // Nothing is less than minus infinity, and nothing is at most NaN.
    branch.threshold = branch.threshold == -INFINITY ? NAN : std::nextafter(branch.threshold, -HUGE_VAL);
  }
  if (branch.test == Test::at_least || branch.test == Test::greater || branch.test == Test::unequal) {
    std::swap(branch.if_true, branch.if_false);
    branch.holds_for_nan = !branch.holds_for_nan;
  }
  const Test test = branch.test < Test::equal     ? Test::at_most
                    : branch.test == Test::member ? Test::member
                                                  : Test::equal;
  return {branch.threshold, branch.feature, test, branch.holds_for_nan, {branch.if_false, branch.if_true}};
}

template <typename Feature>
class TreeStep final : public Step {
 public:
  TreeStep(Forest forest, const ThreadPool& pool) : forest_(std::move(forest)), pool_(pool) {
    nodes_.reserve(forest_.branches.size());
    for (const Forest::Branch& branch : forest_.branches) nodes_.push_back(lay_out(branch));
    // Only the branch that needs the most features has any further use.
    if (!nodes_.empty())
      forest_.branches = std::vector{std::ranges::max(forest_.branches, {}, &Forest::Branch::feature)};
  }

  size_t reshape(const KernelCall& call) override {
    forest_.check_features(call.inputs[0].shape.back());
    return byte_size(DType::float64, call.outputs[0].shape);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    constexpr size_t cost_of_a_tree = 32;
    const auto* x = static_cast<const Feature*>(call.inputs[0].data);
    const auto features = static_cast<size_t>(call.inputs[0].shape.back());
    const std::span scores(reinterpret_cast<double*>(scratch), call.outputs[0].count());
    const size_t targets = forest_.targets;
    pool_.parallel_for(sample_count(call.inputs[0]), cost_of_a_tree * forest_.roots.size() + 1,
                       [&](size_t begin, size_t end) {
                         for (; begin < end; begin += block_size) {
                           const size_t count = std::min(block_size, end - begin);
                           score_block(x + begin * features, features, count,
                                       scores.subspan(begin * targets, count * targets));
                         }
                       });
    narrow<double>(scores, call.outputs[0].dtype, call.outputs[0].data);
  }

 private:
  void score_block(const Feature* x, size_t features, size_t samples, std::span<double> scores) const {
    const size_t targets = forest_.targets;
    forest_.start(scores);
    for (const Link root : forest_.roots) {
      for (size_t sample = 0; sample < samples; ++sample)
        forest_.add(leaf_of(root, x + sample * features), &scores[sample * targets]);
    }
    for (size_t sample = 0; sample < samples; ++sample)
      forest_.finish(scores.subspan(sample * targets, targets));
  }

  Link leaf_of(Link link, const Feature* sample) const {
    while (link >= 0) {
      const Node& node = nodes_[link];
      const auto x = static_cast<double>(sample[node.feature]);
      const bool holds = node.test == Test::at_most ? x <= node.threshold : matches(node, x);
      link = node.next[std::isnan(x) ? node.holds_for_nan : holds];
    }
    return link;
  }

  bool matches(const Node& node, double x) const {
    if (node.test == Test::equal) return x == node.threshold;
    return std::ranges::binary_search(forest_.sets[static_cast<size_t>(node.threshold)], x);
  }

  Forest forest_;
  std::vector<Node> nodes_;
  const ThreadPool& pool_;
};

template <typename Feature>
StepPointer make(Forest forest, const ThreadPool& pool) {
  return std::make_unique<TreeStep<Feature>>(std::move(forest), pool);
}

}  // namespace

StepPointer make_tree_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("TreeEnsembleRegressor") && !op.is("TreeEnsemble")) return nullptr;
  const DType dtype = op.input(0).dtype();
  if (!feature_dtypes.contains(dtype)) return nullptr;
  Forest forest(op.def(), op.attributes());
  // Every comparison with such a threshold fails, so none is the negation of another.
  const auto has_no_threshold = [](const Forest::Branch& branch) {
    return std::isnan(branch.threshold) && (branch.test == Test::at_least || branch.test == Test::greater);
  };
  if (std::ranges::any_of(forest.branches, has_no_threshold)) return nullptr;
  const auto make_for_dtype = dtype == DType::float32   ? make<float>
                              : dtype == DType::float64 ? make<double>
                              : dtype == DType::int32   ? make<int32_t>
                                                        : make<int64_t>;
  return make_for_dtype(std::move(forest), pool);
}

}  // namespace firecrest
