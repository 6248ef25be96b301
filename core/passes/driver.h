#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/graph/graph.h"
#include "core/ops/builder.h"

namespace firecrest {

/// What may become of the operators that a rule looks through, if their results are read elsewhere too.
enum class Swallowed : uint8_t {
  /// They stay for their other readers. For rules that only bypass cheap operators.
  may_stay,
  /// The rule is not applied, since the work would be done twice. For fusions.
  must_go,
};

/// A rule looks at one operator and returns what replaces its outputs, or `no_change`. It may add operators
/// through the builder, and never edits the graph otherwise.
struct Rule {
  std::string_view name;
  std::function<Replacement(const Operator&, Builder&)> apply;
  Swallowed swallowed = Swallowed::may_stay;
};

/// Counts rewrites over several passes, and can stop them, to find the one that breaks a model.
struct RewriteCount {
  size_t limit = SIZE_MAX;
  size_t done = 0;
  /// Once the limit is reached: the rule and the node of the last rewrite.
  std::string last;

  bool is_spent() const { return done >= limit; }
};

/// Applies the rules, the first that matches at each operator, from a worklist until none does.
/// A replacement is applied whole or not at all. Returns the number of rewrites.
size_t rewrite(Graph& graph, std::span<const Rule> rules);
size_t rewrite(Graph& graph, std::span<const Rule> rules, RewriteCount& count);

/// Removes the operators on which no output depends.
void remove_dead_code(Graph& graph);

}  // namespace firecrest
