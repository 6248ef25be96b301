#include "core/passes/fix_sizes.h"

#include <algorithm>

#include "core/graph/copy.h"
#include "core/passes/near_names.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

Strings input_names(const Graph& graph) {
  Strings names;
  for (const Variable* input : graph.inputs()) names.push_back(input->name());
  return names;
}

Strings dimension_names(const Graph& graph) {
  Strings names;
  for (const Variable* input : graph.inputs()) {
    for (const Dim size : input->shape().value_or(Dims{})) {
      if (!size.is_static()) names.push_back(size.to_string());
    }
  }
  return names;
}

void check_known(std::string_view kind, const std::string& name, const Strings& known) {
  if (std::ranges::find(known, name) != known.end()) return;
  const std::vector<std::string_view> names(known.begin(), known.end());
  fail(ErrorCode::invalid_edit, {"The model has no ", kind, " \"", name, "\". ", suggest_names(name, names)});
}

Dims with_sizes(const Variable& input, const Ints& sizes) {
  const auto refuse = [&] {
    const auto describe = [](int64_t size) { return size == FixedSizes::unchanged ? "?" : concat({size}); };
    fail(ErrorCode::invalid_edit, {"Input \"", input.name(), "\" has shape ", to_string(*input.shape()),
                                   ", so it cannot be given [", join(sizes, ", ", describe), "]."});
  };
  if (input.shape() && input.shape()->size() != sizes.size()) refuse();
  Dims shape;
  for (const int64_t size : sizes) {
    const Dim before = input.shape() ? (*input.shape())[shape.size()] : Dim::symbol("?");
    if (size != FixedSizes::unchanged && before.is_static() && before != size) refuse();
    shape.push_back(size == FixedSizes::unchanged ? before : size);
  }
  return shape;
}

ValueType fixed_type(const Variable& input, const FixedSizes& sizes) {
  ValueType type = input.type();
  if (const auto shape = sizes.shapes.find(input.name()); shape != sizes.shapes.end())
    type.shape = with_sizes(input, shape->second);
  if (!type.shape) return type;
  Ints smallest;
  for (Dim& size : *type.shape) {
    const auto named = size.is_static() ? sizes.dimensions.end() : sizes.dimensions.find(size.to_string());
    if (named != sizes.dimensions.end()) size = named->second;
    smallest.push_back(size.estimate(1));
  }
  byte_size(type.dtype, smallest);  // Refuses a shape that no run could feed.
  return type;
}

}  // namespace

FixedSizes FixedSizes::take_those_of(const Graph& graph) {
  FixedSizes taken;
  for (const std::string& name : dimension_names(graph)) taken.dimensions.insert(dimensions.extract(name));
  for (const std::string& name : input_names(graph)) taken.shapes.insert(shapes.extract(name));
  return taken;
}

Graph fix_sizes(const Graph& graph, const FixedSizes& sizes) {
  for (const auto& [name, size] : sizes.dimensions) check_known("dimension", name, dimension_names(graph));
  for (const auto& [name, shape] : sizes.shapes) check_known("input", name, input_names(graph));
  std::vector<ValueType> types;
  for (const Variable* input : graph.inputs()) types.push_back(fixed_type(*input, sizes));
  try {
    return copy_graph(graph, types);
  } catch (const Error& error) {
    fail(ErrorCode::invalid_edit, {"The model does not work with these sizes. ", error.what()});
  }
}

}  // namespace firecrest
