#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

enum class Replacing : uint8_t {
  /// The new value must have the dtype, rank, axis order and shape of the old one.
  same_type,
  /// It may differ, if everything downstream accepts the change.
  any_type,
};

/// Changes to a graph that take effect together or not at all. Between them the graph may be broken: an
/// operator may lack an input, and a variable may be *loose*, with no producer. `commit` checks the outcome.
/// An edit that ends without one is undone, and operators that were added meanwhile are removed.
///
/// Misuse throws `invalid_edit`. Listeners hear of new operators at once, and of all else on `commit`.
/// A graph has one edit at a time, and no rewriting meanwhile unless the edit has been told to cover it.
class Edit {
 public:
  explicit Edit(Graph& graph);
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit();

  /// A loose variable, to become some operator's output.
  Variable& add_variable(std::string name, ValueType type);

  /// Connects a port that is free, or lengthens a variadic one.
  void append_input(Operator& op, std::string_view port, Variable& value);
  /// Later inputs of a variadic port move up.
  void remove_input(Operator& op, size_t input);
  void replace_input(Operator& op, size_t input, Variable& value, Replacing replacing = Replacing::same_type);

  /// Outputs that are connected must be loose, and those that are taken off become loose. Each keeps its
  /// readers.
  void append_output(Operator& op, std::string_view port, Variable& value);
  void remove_output(Operator& op, size_t output);
  void replace_output(Operator& op, size_t output, Variable& value,
                      Replacing replacing = Replacing::same_type);

  /// Removes the operator, which leaves its outputs loose.
  void detach(Operator& op);
  /// A new operator takes over the name, the inputs and the very output variables of `old`.
  Operator& replace_operator(Operator& old, const OpDef& def, Attributes attributes = {},
                             Replacing replacing = Replacing::same_type);
  /// On the same inputs, with outputs of its own.
  Operator& copy_operator(const Operator& op);

  /// Makes every reader of `old`, graph outputs too, read `replacement`.
  void replace_all_uses(Variable& old, Variable& replacement, Replacing replacing = Replacing::same_type);

  void add_graph_output(std::string name, Variable& value);
  void remove_graph_output(std::string_view name);
  /// Leaves the variable loose.
  void remove_graph_input(Variable& input);

  /// Remembers every operator, so that whatever rules and pruning then do is undone with the rest. That does
  /// not reach into bodies, and premises stay.
  void cover_rewrites();

  /// Infers types again as far downstream as they change. Throws, with all changes undone, for a cycle, a
  /// loose value that is read, and an operator that does not accept its inputs or outputs.
  /// Either way, further changes make a new edit.
  /// `check` sees the outcome, and can refuse it by throwing.
  void commit(const std::function<void()>& check = {});

 private:
  struct Links {
    std::vector<Variable*> inputs;
    std::vector<Variable*> outputs;
  };

  void check_held(const Variable& value) const;
  void check_loose(const Variable& value) const;
  /// Refuses what is no operator of the graph.
  Links links_of(const Operator& op) const;
  void relink(Operator& op, Links links);
  static void link(Operator& op, Links links);
  static void unlink(Operator& op);
  void set_graph_ends(std::vector<Variable*> inputs, std::vector<GraphOutput> outputs);

  /// Those that are new or relinked, and not removed.
  std::vector<Operator*> changed_operators() const;
  void check_nothing_loose_is_read() const;
  bool only_swaps(const Operator& added) const;
  void infer_downstream();
  void notify() const;
  void undo();
  void begin();

  Graph& graph_;
  size_t first_new_operator_ = 0;
  /// As they were when the edit began; the links by operator id.
  std::map<size_t, Links> old_links_;
  std::vector<Variable*> old_inputs_;
  std::vector<GraphOutput> old_outputs_;
  std::vector<std::pair<Variable*, ValueType>> old_types_;
  /// Values that have been loose at some time.
  std::vector<const Variable*> loosened_;
};

}  // namespace firecrest
