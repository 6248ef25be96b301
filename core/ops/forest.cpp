#include "core/ops/forest.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/ops/ml_common.h"

namespace firecrest {
namespace {

using Link = Forest::Link;

constexpr std::string_view mode_names[] = {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE",
                                           "BRANCH_GT",  "BRANCH_EQ", "BRANCH_NEQ"};
constexpr std::string_view aggregate_names[] = {"AVERAGE", "SUM", "MIN", "MAX"};
constexpr int64_t max_targets = 1 << 24;

uint32_t checked_index(int64_t index, size_t count, std::string_view attribute) {
  if (index < 0 || index >= static_cast<int64_t>(count))
    reject({"The attribute \"", attribute, "\" holds ", index, "; expected from 0 to below ", count, "."});
  return static_cast<uint32_t>(index);
}

/// Reads lists that must be equally long.
struct Columns {
  IntSpan ints(std::string_view name) const {
    check_length(name, ints_in(attributes, name).size(), length);
    return ints_in(attributes, name);
  }

  std::vector<double> numbers(std::string_view name) const {
    std::vector<double> values = numbers_in(attributes, name);
    check_length(name, values.size(), length);
    return values;
  }

  const Attributes& attributes;
  size_t length;
};

/// What the nodes of both forms have.
class BranchReader {
 public:
  BranchReader(const Columns& nodes, std::string_view thresholds)
      : features_(nodes.ints("nodes_featureids")),
        nan_flags_(ints_in(nodes.attributes, "nodes_missing_value_tracks_true")),
        thresholds_(nodes.numbers(thresholds)) {
    if (!nan_flags_.empty()) nodes.ints("nodes_missing_value_tracks_true");
  }

  Forest::Branch read(size_t node, Forest::Test test, Link if_true, Link if_false) const {
    const bool holds_for_nan =
        test == Forest::Test::unequal || (!nan_flags_.empty() && nan_flags_[node] != 0);
    const uint32_t feature = checked_index(features_[node], INT32_MAX, "nodes_featureids");
    return {test, holds_for_nan, feature, thresholds_[node], if_true, if_false};
  }

 private:
  IntSpan features_;
  IntSpan nan_flags_;
  std::vector<double> thresholds_;
};

/// The older operators name each node by its tree's number and its own.
class NodeNames {
 public:
  NodeNames(IntSpan trees, IntSpan nodes) : sorted_(trees.size()) {
    for (size_t index = 0; index < trees.size(); ++index)
      sorted_[index] = {trees[index], nodes[index], static_cast<int64_t>(index)};
    std::ranges::sort(sorted_);
    const auto twice = std::ranges::adjacent_find(
        sorted_, [](const Entry& a, const Entry& b) { return a[0] == b[0] && a[1] == b[1]; });
    if (twice != sorted_.end()) reject({"Tree ", (*twice)[0], " has two nodes numbered ", (*twice)[1], "."});
  }

  size_t find(int64_t tree, int64_t node) const {
    const auto found = std::ranges::lower_bound(sorted_, Entry{tree, node, 0});
    if (found == sorted_.end() || (*found)[0] != tree || (*found)[1] != node)
      reject({"Tree ", tree, " has no node ", node, "."});
    return static_cast<size_t>((*found)[2]);
  }

  /// A tree's root is the first of its nodes to be listed.
  std::vector<size_t> roots() const {
    std::vector<size_t> roots;
    for (size_t index = 0; index < sorted_.size(); ++index) {
      if (index == 0 || sorted_[index - 1][0] != sorted_[index][0]) roots.push_back(SIZE_MAX);
      roots.back() = std::min(roots.back(), static_cast<size_t>(sorted_[index][2]));
    }
    return roots;
  }

 private:
  /// Tree, node and position.
  using Entry = std::array<int64_t, 3>;
  std::vector<Entry> sorted_;
};

void read_named_votes(const Attributes& attributes, std::string_view prefix, const NodeNames& names,
                      std::span<const Link> links, Forest& forest) {
  const std::string target_attribute = concat({prefix, "_ids"});
  const IntSpan targets = ints_in(attributes, target_attribute);
  const Columns columns{attributes, targets.size()};
  const IntSpan trees = columns.ints(concat({prefix, "_treeids"}));
  const IntSpan nodes = columns.ints(concat({prefix, "_nodeids"}));
  const std::vector<double> weights = columns.numbers(concat({prefix, "_weights"}));
  // Old converters also give weights to branches, where they count for nothing.
  std::vector<Link> voters(targets.size());
  for (size_t vote = 0; vote < voters.size(); ++vote) {
    voters[vote] = links[names.find(trees[vote], nodes[vote])];
    if (voters[vote] < 0) ++forest.first_votes[~voters[vote]];
  }
  std::partial_sum(forest.first_votes.begin(), forest.first_votes.end(), forest.first_votes.begin());
  forest.votes.resize(forest.first_votes.back());
  for (size_t vote = voters.size(); vote-- > 0;) {
    const uint32_t target = checked_index(targets[vote], forest.targets, target_attribute);
    if (voters[vote] < 0) forest.votes[--forest.first_votes[~voters[vote]]] = {target, weights[vote]};
  }
}

void read_named_nodes(const Attributes& attributes, std::string_view vote_prefix, Forest& forest) {
  const std::span<const std::string> modes = texts_in(attributes, "nodes_modes");
  const Columns columns{attributes, modes.size()};
  const IntSpan trees = columns.ints("nodes_treeids");
  const IntSpan if_true = columns.ints("nodes_truenodeids");
  const IntSpan if_false = columns.ints("nodes_falsenodeids");
  const NodeNames names(trees, columns.ints("nodes_nodeids"));
  const BranchReader reader(columns, "nodes_values");

  std::vector<Link> links(modes.size());
  Link branches = 0;
  Link leaves = 0;
  for (size_t node = 0; node < modes.size(); ++node)
    links[node] = modes[node] == "LEAF" ? ~leaves++ : branches++;
  for (size_t node = 0; node < modes.size(); ++node) {
    if (links[node] < 0) continue;
    const std::string_view* mode = std::ranges::find(mode_names, modes[node]);
    if (mode == std::end(mode_names)) reject({"A node has the unknown mode \"", modes[node], "\"."});
    forest.branches.push_back(reader.read(node, static_cast<Forest::Test>(mode - mode_names),
                                          links[names.find(trees[node], if_true[node])],
                                          links[names.find(trees[node], if_false[node])]));
  }
  for (const size_t root : names.roots()) forest.roots.push_back(links[root]);
  forest.first_votes.resize(leaves + 1);
  read_named_votes(attributes, vote_prefix, names, links, forest);
}

/// Each set ends with a NaN.
void read_sets(const Attributes& attributes, Forest& forest) {
  const std::vector<double> values = numbers_in(attributes, "membership_values");
  auto next = values.begin();
  for (Forest::Branch& branch : forest.branches) {
    if (branch.test != Forest::Test::member) continue;
    if (next == values.end()) reject({"The attribute \"membership_values\" has too few sets."});
    const auto end = std::find_if(next, values.end(), [](double value) { return std::isnan(value); });
    branch.threshold = static_cast<double>(forest.sets.size());
    std::ranges::sort(forest.sets.emplace_back(next, end));
    next = end == values.end() ? end : end + 1;
  }
}

void read_numbered_nodes(const Attributes& attributes, Forest& forest) {
  const IntSpan targets = attributes.ints("leaf_targetids");
  const std::vector<double> weights = Columns{attributes, targets.size()}.numbers("leaf_weights");
  forest.votes.resize(targets.size());
  for (size_t leaf = 0; leaf < targets.size(); ++leaf)
    forest.votes[leaf] = {checked_index(targets[leaf], forest.targets, "leaf_targetids"), weights[leaf]};
  forest.first_votes.resize(targets.size() + 1);
  std::iota(forest.first_votes.begin(), forest.first_votes.end(), 0);

  const std::vector<double> modes = numbers_in(attributes, "nodes_modes");
  const Columns columns{attributes, modes.size()};
  const auto read_links = [&](std::string_view ids_attribute, std::string_view leaves_attribute) {
    const IntSpan ids = columns.ints(ids_attribute);
    const IntSpan is_leaf = columns.ints(leaves_attribute);
    std::vector<Link> links(ids.size());
    for (size_t node = 0; node < ids.size(); ++node) {
      const auto index = static_cast<Link>(
          checked_index(ids[node], is_leaf[node] ? targets.size() : ids.size(), ids_attribute));
      links[node] = is_leaf[node] ? ~index : index;
    }
    return links;
  };
  const std::vector<Link> if_true = read_links("nodes_truenodeids", "nodes_trueleafs");
  const std::vector<Link> if_false = read_links("nodes_falsenodeids", "nodes_falseleafs");
  const BranchReader reader(columns, "nodes_splits");
  forest.branches.resize(modes.size());
  for (size_t node = 0; node < modes.size(); ++node) {
    if (!(modes[node] >= 0 && modes[node] <= static_cast<int>(Forest::Test::member)))
      reject({"Node ", node, " has an unknown mode; expected 0 to 6."});
    const auto test = static_cast<Forest::Test>(static_cast<int>(modes[node]));
    forest.branches[node] = reader.read(node, test, if_true[node], if_false[node]);
  }
  for (const int64_t root : attributes.ints("tree_roots"))
    forest.roots.push_back(static_cast<Link>(checked_index(root, modes.size(), "tree_roots")));
  read_sets(attributes, forest);
}

/// Branches may be shared, as LightGBM's converter does for categories, but no path may come back.
void refuse_cycles(const std::vector<Forest::Branch>& branches) {
  std::vector<uint32_t> parents(branches.size());
  for (const Forest::Branch& branch : branches) {
    for (const Link child : {branch.if_true, branch.if_false}) {
      if (child >= 0) ++parents[child];
    }
  }
  std::vector<size_t> freed;
  for (size_t index = 0; index < branches.size(); ++index) {
    if (parents[index] == 0) freed.push_back(index);
  }
  for (size_t next = 0; next < freed.size(); ++next) {
    const Forest::Branch& branch = branches[freed[next]];
    for (const Link child : {branch.if_true, branch.if_false}) {
      if (child >= 0 && --parents[child] == 0) freed.push_back(child);
    }
  }
  if (freed.size() < branches.size()) reject({"The nodes of a tree form a cycle."});
}

Forest::Aggregate aggregate_in(const Attributes& attributes) {
  const Attribute* given = attributes.find("aggregate_function");
  if (!given) return Forest::Aggregate::sum;
  const auto* name = std::get_if<std::string>(given);
  const int64_t number = name ? std::ranges::find(aggregate_names, *name) - std::begin(aggregate_names)
                              : attributes.integer("aggregate_function");
  return static_cast<Forest::Aggregate>(
      checked_index(number, std::size(aggregate_names), "aggregate_function"));
}

}  // namespace

size_t target_count(const Attributes& attributes) {
  const int64_t count = attributes.has("n_targets")
                            ? attributes.integer("n_targets")
                            : static_cast<int64_t>(length_of(class_labels(attributes)));
  if (count < 1 || count > max_targets)
    reject({"It has ", count, " targets; expected 1 to ", max_targets, "."});
  return static_cast<size_t>(count);
}

Forest::Forest(const OpDef& def, const Attributes& attributes)
    : targets(target_count(attributes)),
      base_values(numbers_in(attributes, "base_values")),
      aggregate(aggregate_in(attributes)),
      transform(score_transform_in(attributes)) {
  const bool is_classifier = def.name == "TreeEnsembleClassifier";
  if (def.name == "TreeEnsemble") {
    read_numbered_nodes(attributes, *this);
  } else {
    read_named_nodes(attributes, is_classifier ? "class" : "target", *this);
  }
  if (is_classifier && targets == 2 && base_values.size() == 1) base_values.push_back(0);
  if (!base_values.empty()) check_length("base_values", base_values.size(), targets);
  refuse_cycles(branches);
}

void Forest::check_features(int64_t available) const {
  for (const Branch& branch : branches) {
    if (branch.feature >= available)
      reject({"A tree tests feature ", branch.feature, ", but the input has only ", available, "."});
  }
}

// NaN marks a score that no leaf has voted for, which `fmin` and `fmax` pass over.
void Forest::start(std::span<double> scores) const {
  std::ranges::fill(scores, aggregate == Aggregate::min || aggregate == Aggregate::max ? NAN : 0);
}

void Forest::add(Link leaf, double* scores) const {
  for (const auto [target, weight] : votes_of(leaf)) {
    double& score = scores[target];
    score = aggregate == Aggregate::min   ? std::fmin(score, weight)
            : aggregate == Aggregate::max ? std::fmax(score, weight)
                                          : score + weight;
  }
}

void Forest::finish(std::span<double> scores) const {
  for (size_t target = 0; target < targets; ++target) {
    double& score = scores[target];
    if (aggregate == Aggregate::average && !roots.empty()) score /= static_cast<double>(roots.size());
    if (aggregate >= Aggregate::min && std::isnan(score)) score = 0;
    if (!base_values.empty()) score += base_values[target];
  }
  transform_scores(transform, scores);
}

}  // namespace firecrest
