#pragma once

#include <emscripten/val.h>

#include <map>
#include <memory>
#include <string>

#include "wasm/graph/change.h"

namespace firecrest::editing {

using emscripten::val;

/// What a call from JavaScript does with its graph. Each needs more than those before it.
enum class Access : uint8_t {
  read,
  /// Adds operators or constants, as a rule may.
  build,
  edit,
  /// Needs a graph that is in one piece, so no edit may be open.
  whole,
};

/// A graph that JavaScript knows by a number.
class OpenGraph {
 public:
  explicit OpenGraph(Graph graph) : owned_(std::move(graph)), graph_(owned_) {}
  /// One that the core is working on, and shows to a callback.
  explicit OpenGraph(Graph* borrowed) : graph_(*borrowed) {}

  Graph& graph() const { return graph_; }
  ValueNames& names() { return names_; }

  /// These throw for one that has been removed.
  Variable& variable(const val& id) const;
  Operator& op(const val& id) const;
  /// Null where the array has null.
  std::vector<Variable*> variables(const val& ids) const;

  std::unique_ptr<Change> begin_change() {
    return std::make_unique<Change>(graph_, names_, has_been_rewritten);
  }

  /// Calls `make` with the open change, or else with one of its own.
  template <typename Make>
  val change(Make make) {
    is_optimized = false;
    if (open_change) return make(*open_change);
    const std::unique_ptr<Change> own = begin_change();
    val result = make(*own);
    own->commit();
    return result;
  }

  /// Callbacks can call back in, so each call says what it needs for as long as it lasts.
  class Use {
   public:
    Use(OpenGraph& graph, Access access);
    /// Lends the graph to a callback, whose new operators take this name.
    Use(OpenGraph& graph, const std::string& lender);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    OpenGraph& graph_;
    bool was_busy_;
    const std::string* was_lender_;
  };

  /// Set while a callback may build.
  const std::string* lender() const { return lender_; }

 private:
  Graph owned_;
  Graph& graph_;
  ValueNames names_{graph_};
  bool is_busy_ = false;
  const std::string* lender_ = nullptr;

 public:
  /// Declared after the graph, which it needs in order to end.
  std::unique_ptr<Change> open_change;
  /// Whether the passes have changed it, or a graph that it was made from.
  bool has_been_rewritten = false;
  /// Whether it has been through all passes, and is unchanged since.
  bool is_optimized = false;
};

/// The graphs of this WebAssembly instance.
class Workbench {
 public:
  /// Gives its number.
  val keep(Graph graph, bool has_been_rewritten);
  val keep(std::shared_ptr<OpenGraph> graph);
  /// Throws where it has been dropped.
  std::shared_ptr<OpenGraph> find(const val& id) const;
  void drop(const val& id) { graphs_.erase(id.as<unsigned>()); }

  /// Every graph that it owns shares this one's strings, so that operators can be copied from any to any.
  const Graph& ancestor() const { return ancestor_; }

 private:
  Graph ancestor_;
  std::map<unsigned, std::shared_ptr<OpenGraph>> graphs_;
  unsigned last_id_ = 0;
};

Workbench& workbench();

/// A variable's or operator's id, or null.
template <typename Item>
val id_of(const Item* item) {
  return item ? val(item->id()) : val::null();
}

/// An array of `describe(item)` for each item.
template <typename Range, typename Describe>
val array_of(const Range& items, Describe describe) {
  val array = val::array();
  unsigned index = 0;
  for (const auto& item : items) array.set(index++, describe(item));
  return array;
}

template <typename Range>
val ids_of(const Range& items) {
  return array_of(items, [](const auto* item) { return id_of(item); });
}

val object_of(std::initializer_list<std::pair<const char*, val>> fields);
std::vector<val> items_of(const val& array);
std::string text_of(const val& text);
Strings texts_of(const val& array);

/// Calls a function of the user's, behind `Workbench.guard`, and throws what it has thrown.
val call_back(const val& function, const val& argument, ErrorCode code);

}  // namespace firecrest::editing
