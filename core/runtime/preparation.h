#pragma once

#include <memory>
#include <vector>

#include "core/passes/state.h"
#include "core/runtime/backend.h"

namespace firecrest {

/// A graph that has been rewritten for its backend, on its way to having a kernel for each operator.
class Preparation {
 public:
  struct Outcome {
    Graph graph;
    /// By operator id; null for an operator that has no tuned step.
    std::vector<std::unique_ptr<Step>> steps;
  };

  /// `backend` may be null, and must otherwise outlive the steps.
  Preparation(Graph graph, Backend* backend, bool optimize, std::span<const StateNames> state = {});

  /// For constants that are still arriving: makes steps in order as far as they have, and lets go of each
  /// constant's source as soon as it can. True once all have arrived.
  bool advance();
  /// Gives every operator a way to run: a tuned step, its reference kernel, or else its decomposition.
  /// All constants must have arrived. It hands over the graph, so it is called once.
  Outcome finish();

  Backend* backend() const { return backend_; }
  const std::vector<StateLink>& state() const { return state_; }

 private:
  void begin_advancing();
  const Step* make_step(const Operator& op);
  void take_constants(const Operator& op, const Step* step);

  Graph graph_;
  Backend* backend_;
  std::vector<StateLink> state_;
  std::vector<std::unique_ptr<Step>> steps_;
  /// The operators that `advance` has yet to reach, last first.
  std::vector<const Operator*> waiting_;
  /// By variable id: the readers that have not absorbed the constant.
  std::vector<size_t> readers_left_;
};

}  // namespace firecrest
