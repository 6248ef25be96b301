#pragma once

#include <memory>
#include <vector>

#include "core/runtime/bound_operator.h"
#include "core/runtime/preparation.h"

namespace firecrest {

/// A graph made ready to run: rewritten, planned, with a kernel for each step and its constants in place.
class Program {
 public:
  Program(Preparation::Outcome prepared, AliasMode aliasing);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Graph& graph() const { return graph_; }
  const Plan& plan() const { return plan_; }
  ValueStore& values() { return values_; }
  const ValueStore& values() const { return values_; }
  /// In the plan's order.
  std::span<BoundOperator> operators() { return operators_; }
  std::span<const BoundOperator> operators() const { return operators_; }
  uint64_t weight_bytes() const { return weight_bytes_; }

 private:
  void place_constants();

  Graph graph_;
  Plan plan_;
  ValueStore values_;
  std::vector<BoundOperator> operators_;
  uint64_t weight_bytes_ = 0;
};

}  // namespace firecrest
