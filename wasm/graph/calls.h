#pragma once

#include <span>

#include "wasm/graph/workbench.h"

// What `firecrest/graph` can ask of the core. js/graph/core_calls.ts gives each call's fields and result.

namespace firecrest::editing {

/// A call about the graph whose number is in the field `graph`.
struct GraphCall {
  std::string_view name;
  Access access;
  val (*run)(OpenGraph& open, const val& fields);
};

std::span<const GraphCall> reading_calls();
std::span<const GraphCall> editing_calls();
std::span<const GraphCall> whole_graph_calls();

val external_locations(const val& fields);
val open_file(const val& fields);
val save_files(OpenGraph& open, const val& fields);
val describe_plan(OpenGraph& open, const val& fields);

val call(const std::string& name, const val& fields);

}  // namespace firecrest::editing
