#include "wasm/graph/calls.h"

#include "core/ops/registry.h"
#include "core/passes/pipeline.h"
#include "wasm/graph/custom_operators.h"
#include "wasm/graph/descriptors.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

val list_passes(const val& /*fields*/) {
  return array_of(all_passes(), [](const Pass& pass) {
    return object_of({{"name", to_js(pass.name)},
                      {"description", to_js(pass.description)},
                      {"rules", array_of(pass.rules, [](const Rule& rule) { return to_js(rule.name); })}});
  });
}

val list_types(const val& /*fields*/) {
  return array_of(all_operators(), [](const OpDef& def) { return to_js(def.type); });
}

constexpr std::pair<std::string_view, val (*)(const val&)> calls_without_graph[] = {
    {"create", [](const val&) { return workbench().keep(workbench().ancestor().make_relative(), false); }},
    {"externalLocations", external_locations},
    {"open", open_file},
    {"define", define_custom_operator},
    {"descriptor", [](const val& fields) { return describe_definition(definition_of(fields["type"])); }},
    {"types", list_types},
    {"passes", list_passes},
};

}  // namespace

val call(const std::string& name, const val& fields) {
  for (const auto& [known, run] : calls_without_graph) {
    if (known == name) return run(fields);
  }
  for (const auto table : {reading_calls(), editing_calls(), whole_graph_calls()}) {
    for (const GraphCall& known : table) {
      if (known.name != name) continue;
      const std::shared_ptr<OpenGraph> open = workbench().find(fields["graph"]);
      const OpenGraph::Use use(*open, known.access);
      return known.run(*open, fields);
    }
  }
  fail(ErrorCode::internal,
       {"The runtime has no call \"", name, "\". Its files may be of different versions."});
}

}  // namespace firecrest::editing
