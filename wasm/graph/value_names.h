#pragma once

#include <string>
#include <unordered_map>

#include "core/graph/graph.h"

namespace firecrest::editing {

/// The core lets values share a name, or have none. Users find them by name, so here each gets one of its own
/// before any is shown. The names of a graph's inputs and outputs never yield.
class ValueNames {
 public:
  explicit ValueNames(Graph& graph) : graph_(graph) {}

  /// That of an output is the output's.
  const std::string& of(Variable& value);
  /// Throws, with suggestions, where there is none.
  Variable& find(const std::string& name);
  /// Gives the value this name, and whatever had it another.
  void claim(Variable& value, const std::string& name);
  /// Names the values that have been added since the last call.
  void update();

 private:
  Variable* holder_of(const std::string& name) const;
  void give_free_name(Variable& value);

  Graph& graph_;
  std::unordered_map<std::string, Variable*> holders_;
  size_t named_count_ = 0;
};

}  // namespace firecrest::editing
