#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/base/constant.h"
#include "core/base/error.h"
#include "core/base/string_table.h"
#include "core/graph/attributes.h"
#include "core/graph/op_def.h"
#include "core/graph/value_type.h"

namespace firecrest {

class Edit;

/// One reading of a variable.
struct Use {
  Operator* op;
  size_t input;
};

/// A value: a graph input, a constant, or the output of one operator.
class Variable {
 public:
  /// Dense and stable, for side tables.
  size_t id() const { return id_; }
  const std::string& name() const { return name_; }
  void rename(std::string name) { name_ = std::move(name); }

  const ValueType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const std::optional<Dims>& shape() const { return type_.shape; }
  /// Null unless it is a constant.
  const Constant* constant() const { return constant_ ? &*constant_ : nullptr; }

  Operator* producer() const { return producer_; }
  Operator* producer_if(std::string_view op_type) const;
  std::span<const Use> users() const { return users_; }
  bool is_graph_output() const { return !output_positions_.empty(); }
  bool is_graph_input() const { return is_graph_input_; }
  bool is_read() const { return !users_.empty() || is_graph_output(); }

 private:
  friend class Edit;
  friend class Graph;

  size_t id_ = 0;
  std::string name_;
  ValueType type_;
  std::optional<Constant> constant_;
  Operator* producer_ = nullptr;
  std::vector<Use> users_;
  /// Where it stands among the graph's outputs.
  std::vector<size_t> output_positions_;
  bool is_graph_input_ = false;
};

/// One application of an `OpDef`. Its inputs and outputs are named by the definition's ports.
class Operator {
 public:
  /// Dense and stable, for side tables.
  size_t id() const { return id_; }
  const OpDef& def() const { return *def_; }
  std::string_view type() const { return def_->type; }
  bool is(std::string_view op_type) const { return type() == op_type; }
  const std::string& name() const { return name_; }
  /// `Conv node "stem"`, for messages.
  std::string describe() const;
  /// Throws the error again, saying that it arose here.
  [[noreturn]] void blame(const Error& error, ErrorCode code) const;
  /// With every default filled in.
  const Attributes& attributes() const { return attributes_; }

  /// An optional one that is left out is null, or lies past the end.
  std::span<Variable* const> inputs() const { return inputs_; }
  std::span<Variable* const> outputs() const { return outputs_; }
  Variable* optional_input(size_t index) const { return index < inputs_.size() ? inputs_[index] : nullptr; }
  Variable* optional_input(std::string_view port) const { return optional_input(def_->input_index(port)); }
  Variable& input(size_t index) const { return *inputs_[index]; }
  Variable& input(std::string_view port) const { return input(def_->input_index(port)); }
  Variable& output(size_t index = 0) const { return *outputs_[index]; }
  /// For each position, whether there is an output.
  std::vector<bool> wanted_outputs() const;
  /// The graphs among its attributes.
  std::vector<Graph*> bodies() const;

  /// A removed operator stays allocated, so a pointer to it is always safe to ask.
  bool is_removed() const { return removed_; }

 private:
  friend class Edit;
  friend class Graph;

  size_t id_ = 0;
  const OpDef* def_ = nullptr;
  std::string name_;
  Attributes attributes_;
  std::vector<Variable*> inputs_;
  std::vector<Variable*> outputs_;
  /// For each input, where this use stands among that variable's users; it makes detaching constant-time.
  std::vector<size_t> use_positions_;
  bool removed_ = false;
  /// The number of the latest search that came by.
  mutable uint64_t last_search_ = 0;
};

/// A named result. Rewrites change its variable, never its name or declared type.
struct GraphOutput {
  std::string name;
  Variable* variable;
  /// As the model's author wrote it. It is shown to users and never trusted.
  ValueType declared;
};

/// Inference takes a symbolic size in a Reshape literally, although a 0 there means "copy the input's size".
/// A Reshape that runs finds out for itself. This stands guard for one that the rewrites have removed: a run
/// in which `size` is 0 and `copied_if_zero` is not must be refused.
struct ReshapePremise {
  std::string node;
  Dim size;
  Dim copied_if_zero;
};

/// Hears of each change to a graph for as long as it lives, during which the graph must not move. It must
/// not change operators or variables itself.
class GraphListener {
 public:
  explicit GraphListener(Graph& graph);
  GraphListener(const GraphListener&) = delete;
  GraphListener& operator=(const GraphListener&) = delete;
  virtual ~GraphListener();

  virtual void on_import(Operator& /*op*/) {}
  /// The operator still names the inputs that it had.
  virtual void on_prune(Operator& /*op*/) {}
  /// Either value is null where there was no such input, or is none now.
  virtual void on_change_input(Operator& /*op*/, size_t /*input*/, Variable* /*old*/, Variable* /*now*/) {}
  virtual void on_change_graph_output(size_t /*output*/, Variable& /*old*/, Variable& /*now*/) {}

 private:
  Graph& heard_;
};

/// Owns operators and variables. Its own changes are those that building and rewriting need; `Edit` in
/// edit.h makes all others.
class Graph {
 public:
  /// An empty graph with the same strings, as bodies and copies must have.
  Graph make_relative() const;

  /// A dimension that is not an integer must be a `Dim::symbol` that no other axis has.
  Variable& add_input(std::string name, ValueType type);
  Variable& add_constant(Constant value, std::string name = "");
  /// Validates the operator against its definition and infers its outputs, or throws and changes nothing.
  /// `wanted_outputs` says for each position whether there is an output; by default, just the first.
  Operator& add_operator(const OpDef& def, std::vector<Variable*> inputs, Attributes attributes = {},
                         const std::vector<bool>& wanted_outputs = {true}, std::string name = "");
  /// Where `declared` has no dtype, the variable's type is taken.
  void add_output(std::string name, Variable& variable, ValueType declared = {});

  std::span<Variable* const> inputs() const { return inputs_; }
  std::span<const GraphOutput> outputs() const { return outputs_; }
  /// Producers before their users, in an order that keeps few values alive. Unread operators come last.
  std::vector<Operator*> sorted_operators() const;
  size_t operator_count() const { return operator_count_; }
  /// One past the highest id.
  size_t operator_ids() const { return operators_.size(); }
  size_t variable_ids() const { return variables_.size(); }
  Variable& variable_with_id(size_t id) const { return *variables_[id]; }
  Operator& operator_with_id(size_t id) const { return *operators_[id]; }
  /// False for what is another graph's, and for a removed operator and its outputs.
  bool holds(const Operator& op) const;
  bool holds(const Variable& value) const;
  /// The texts of the graph's string tensors.
  StringTable& strings() const { return *strings_; }

  std::span<const ReshapePremise> premises() const { return premises_; }
  void add_premise(ReshapePremise premise);

  /// Makes every reader of `old`, graph outputs too, read `replacement`. Throws and changes nothing where
  /// dtype, rank, axis order or shape differ, or where a cycle would arise.
  void replace_all_uses(Variable& old, Variable& replacement);
  /// The same for each of an operator's outputs, for all of them or for none. No replacement may depend on
  /// the operator, unless it is the very output that it replaces.
  void replace_outputs(const Operator& op, std::span<Variable* const> replacements);
  /// Removes the operator if nothing reads it, then in turn the producers that only it read.
  void prune(Operator& op);
  /// Infers the operator's outputs again, and tells whether more is now known about them.
  static bool refine_types(Operator& op);
  /// Gives a constant another handle to the same elements, which no operator can tell.
  static void exchange_handle(Variable& constant, Constant handle) { constant.constant_ = std::move(handle); }
  /// Drops every constant's elements, or its hold on their source, once the kernels have what they need.
  /// Bodies keep theirs.
  void release_constants();

 private:
  friend class Edit;
  friend class GraphListener;

  void move_uses(Variable& old, Variable& replacement);
  /// `old` is one value, or the outputs of one operator.
  void check_replacements(std::span<Variable* const> old, std::span<Variable* const> replacements) const;
  Variable& new_variable(std::string name, ValueType type);
  static void attach(Operator& op, size_t input, Variable& variable);
  static void detach(Operator& op, size_t input);

  std::vector<std::unique_ptr<Variable>> variables_;
  std::vector<std::unique_ptr<Operator>> operators_;
  std::vector<Variable*> inputs_;
  std::vector<GraphOutput> outputs_;
  std::unordered_set<std::string> input_names_;
  std::vector<ReshapePremise> premises_;
  std::vector<GraphListener*> listeners_;
  size_t operator_count_ = 0;
  mutable uint64_t searches_ = 0;
  std::shared_ptr<StringTable> strings_ = std::make_shared<StringTable>();
};

/// Null for a value that is left out.
std::vector<const ValueType*> types_of(std::span<Variable* const> values);

/// Throws `invalid_edit` unless `replacement` can stand for `old`.
void check_replaceable(const Variable& old, const Variable& replacement);

/// Throws `internal` at the first broken invariant, in bodies too: links that disagree, a cycle, an ill-typed
/// operator.
void verify(const Graph& graph);

}  // namespace firecrest
