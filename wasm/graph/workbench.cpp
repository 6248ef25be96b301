#include "wasm/graph/workbench.h"

#include <utility>

namespace firecrest::editing {
namespace {

[[noreturn]] void refuse(std::initializer_list<Text> why) { fail(ErrorCode::invalid_edit, why); }

}  // namespace

Variable& OpenGraph::variable(const val& id) const {
  Variable& value = graph_.variable_with_id(id.as<size_t>());
  names_.check_holds(value);
  return value;
}

Operator& OpenGraph::op(const val& id) const {
  Operator& found = graph_.operator_with_id(id.as<size_t>());
  if (found.is_removed()) refuse({"The ", found.describe(), " has been removed."});
  return found;
}

std::vector<Variable*> OpenGraph::variables(const val& ids) const {
  std::vector<Variable*> values;
  for (const val& id : items_of(ids)) values.push_back(id.isNull() ? nullptr : &variable(id));
  return values;
}

OpenGraph::Use::Use(OpenGraph& graph, Access access)
    : graph_(graph), was_busy_(graph.is_busy_), was_lender_(graph.lender_) {
  if (access == Access::read) return;
  if (graph.is_busy_) refuse({"The graph is in use by the call that this one is made from."});
  if (graph.lender_ && access != Access::build) {
    refuse({"A rule may only add operators and constants. It changes the graph through what it returns."});
  }
  if (graph.open_change && access == Access::whole) refuse({"This cannot be done within an edit."});
  graph.is_busy_ = true;
}

OpenGraph::Use::Use(OpenGraph& graph, const std::string& lender)
    : graph_(graph),
      was_busy_(std::exchange(graph.is_busy_, false)),
      was_lender_(std::exchange(graph.lender_, &lender)) {}

OpenGraph::Use::~Use() {
  graph_.is_busy_ = was_busy_;
  graph_.lender_ = was_lender_;
}

val Workbench::keep(Graph graph, bool has_been_rewritten) {
  auto open = std::make_shared<OpenGraph>(std::move(graph));
  open->has_been_rewritten = has_been_rewritten;
  return keep(std::move(open));
}

val Workbench::keep(std::shared_ptr<OpenGraph> graph) {
  graphs_[++last_id_] = std::move(graph);
  return val(last_id_);
}

std::shared_ptr<OpenGraph> Workbench::find(const val& id) const {
  const auto found = graphs_.find(id.as<unsigned>());
  if (found == graphs_.end()) refuse({"What a callback is given can be used only until it returns."});
  return found->second;
}

Workbench& workbench() {
  static Workbench instance;
  return instance;
}

val object_of(std::initializer_list<std::pair<const char*, val>> fields) {
  val object = val::object();
  for (const auto& [name, value] : fields) object.set(name, value);
  return object;
}

std::vector<val> items_of(const val& array) { return emscripten::vecFromJSArray<val>(array); }

std::string text_of(const val& text) { return text.as<std::string>(); }

Strings texts_of(const val& array) { return emscripten::vecFromJSArray<std::string>(array); }

val call_back(const val& function, const val& argument, ErrorCode code) {
  const val outcome = function(argument);
  if (const val failure = outcome["failure"]; !failure.isUndefined()) fail(code, {text_of(failure)});
  return outcome["result"];
}

}  // namespace firecrest::editing
