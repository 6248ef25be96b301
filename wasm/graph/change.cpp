#include "wasm/graph/change.h"

#include <algorithm>

namespace firecrest::editing {

Change::Change(Graph& graph, ValueNames& names, bool keeps_shapes) : graph_(graph), names_(names) {
  names.remember();
  edit_.emplace(graph);
  if (!keeps_shapes) return;
  for (const Operator* op : graph.sorted_operators()) {
    for (size_t input = 0; input < op->inputs().size(); ++input) {
      const Variable* value = op->inputs()[input];
      if (value && value->shape()) readings_.push_back({op, input, value->type()});
    }
  }
}

Change::~Change() {
  edit_.reset();
  if (!is_committed_) names_.restore();
}

void Change::cover_rewrites() {
  edit().cover_rewrites();
  readings_.clear();
  for (size_t id = 0; id < graph_.variable_ids(); ++id) {
    Variable& value = graph_.variable_with_id(id);
    if (value.constant() && value.is_read()) read_constants_.push_back(&value);
  }
}

void Change::commit() {
  edit().commit([&] { check_shapes_are_kept(); });
  is_committed_ = true;
  for (Variable* constant : read_constants_) {
    if (!constant->is_read()) names_.remove(*constant);
  }
}

void Change::check_shapes_are_kept() const {
  // Nothing can have been folded from a size that was unknown.
  const auto is_kept = [](Dim was, Dim is) { return was == is || !was.is_bindable(); };
  for (const auto& [op, input, old] : readings_) {
    const Variable* value = op->is_removed() ? nullptr : op->optional_input(input);
    if (!value || (value->shape() && std::ranges::equal(*old.shape, *value->shape(), is_kept))) continue;
    fail(ErrorCode::invalid_edit,
         {op->describe(), " would read ", value->type().to_string(), " in place of ", old.to_string(),
          ". The optimiser has relied on the graph's shapes, so make this edit before optimising."});
  }
}

}  // namespace firecrest::editing
