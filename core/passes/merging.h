#pragma once

#include <unordered_map>

#include "core/passes/driver.h"

namespace firecrest {

/// A rule that replaces an operator by an earlier one of the same definition, attributes and inputs.
/// It remembers the operators that it has seen, so each run of the driver needs a fresh copy.
class MergeCommonSubexpressions {
 public:
  Replacement operator()(const Operator& op, Builder& b);

 private:
  /// By hash. An entry goes stale when its operator is removed or gets another input, which a lookup notices.
  std::unordered_multimap<uint64_t, const Operator*> seen_;
};

/// Makes the readers of equal constants read the same one.
void share_constants(Graph& graph, RewriteCount& count);

}  // namespace firecrest
