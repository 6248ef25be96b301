#pragma once

#include <string>
#include <unordered_map>

#include "core/graph/graph.h"

namespace firecrest::editing {

/// The values that a user can reach, by name. The core lets values share a name, or have none, so here each
/// gets one of its own before any is shown. The names of a graph's inputs and outputs never yield.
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

  /// For a value with no producer, which the core never removes.
  void remove(Variable& value);
  bool holds(const Variable& value) const { return graph_.holds(value) && !removed_.contains(&value); }
  /// Throws unless it holds the value.
  void check_holds(const Variable& value) const;

  void remember();
  /// Brings back the names as of `remember`, and removes the values that have come since.
  void restore();

 private:
  Variable* holder_of(const std::string& name) const;
  void give_free_name(Variable& value);
  void set_name(Variable& value, const std::string& name);

  Graph& graph_;
  std::unordered_map<std::string, Variable*> holders_;
  size_t named_count_ = 0;
  /// With the names that they had.
  std::unordered_map<const Variable*, std::string> removed_;
  size_t remembered_count_ = 0;
  std::vector<std::pair<Variable*, std::string>> former_names_;
};

}  // namespace firecrest::editing
