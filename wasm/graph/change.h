#pragma once

#include <optional>
#include <vector>

#include "core/graph/edit.h"
#include "wasm/graph/value_names.h"

namespace firecrest::editing {

/// An `Edit` of a graph that a user has handles to. If it is undone, so are the names that it has changed,
/// and the values that it has added count as removed.
class Change {
 public:
  /// `keeps_shapes` is for a graph that has been through the passes. Those have folded sizes into constants
  /// and expressions, which would not follow if an operator came to read another shape.
  Change(Graph& graph, ValueNames& names, bool keeps_shapes);
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change();

  Edit& edit() { return *edit_; }
  /// For rules and passes, which keep what the graph computes. Constants that they leave unread are removed.
  void cover_rewrites();
  void commit();

 private:
  struct Reading {
    const Operator* op;
    size_t input;
    ValueType type;
  };

  void check_shapes_are_kept() const;

  Graph& graph_;
  ValueNames& names_;
  std::optional<Edit> edit_;
  std::vector<Reading> readings_;
  std::vector<Variable*> read_constants_;
  bool is_committed_ = false;
};

}  // namespace firecrest::editing
