#include "tools/cli/inspection.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "tools/cli/model_input.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

void tally(const Sketch& sketch, std::map<std::string, uint64_t>& counts) {
  for (const Sketch::Node& node : sketch.nodes) {
    ++counts[node.op_type];
    for (const Sketch& body : node.bodies) tally(body, counts);
  }
  for (const Sketch& function : sketch.functions) tally(function, counts);
}

std::vector<Inspection::OperatorCount> count_by_type(const Sketch& sketch) {
  std::map<std::string, uint64_t> counts;
  tally(sketch, counts);
  std::vector<Inspection::OperatorCount> sorted;
  sorted.reserve(counts.size());
  for (const auto& [op_type, count] : counts) sorted.push_back({op_type, count});
  std::ranges::sort(sorted, [](const auto& a, const auto& b) {
    return std::tie(b.count, a.op_type) < std::tie(a.count, b.op_type);
  });
  return sorted;
}

/// Null, with the problem noted, where a sketch of the file is all that can be had.
std::optional<Graph> try_import(ModelInput& model, Inspection& inspection) {
  try {
    inspection.unsupported = model.file().unsupported_operators();
    return model.import();
  } catch (const Error& error) {
    if (model.file().is_crest()) throw;
    inspection.problem = error.what();
    return std::nullopt;
  }
}

std::vector<Signature> signatures_of(const std::vector<Sketch::End>& ends) {
  std::vector<Signature> signatures;
  signatures.reserve(ends.size());
  for (const Sketch::End& end : ends) signatures.push_back(end.signature);
  return signatures;
}

void add_costs(const Inspection::Costs& costs, std::vector<Row>& rows) {
  const std::string_view premise = costs.has_dynamic_sizes ? ", with each dynamic size at 1" : "";
  const uint64_t uncounted = costs.flops.uncounted_operators;
  rows.push_back(
      {"FLOPs",
       concat({describe_count(static_cast<uint64_t>(std::min(costs.flops.total, 0x1p63))), premise,
               uncounted > 0 ? concat({"; operators of unknown size left out: ", uncounted}) : ""})});
  rows.push_back({"Working memory", concat({describe_bytes(costs.working_bytes), premise})});
}

}  // namespace

Inspection inspect_model(const std::string& path, const FixedSizes& sizes, bool allows_newer_opsets) {
  ModelInput model(path, allows_newer_opsets);
  Inspection inspection;
  inspection.is_crest = model.file().is_crest();
  if (std::optional<Graph> graph = try_import(model, inspection)) {
    if (!sizes.empty()) graph = fix_sizes(*graph, sizes);
    inspection.sketch = sketch_graph(*graph);
    inspection.costs = {count_flops(*graph), estimate_working_bytes(*graph), has_dynamic_sizes(*graph)};
  } else {
    inspection.sketch = sketch_onnx_file(model.files().front());
  }
  inspection.file_bytes = model.total_bytes();
  inspection.operators = count_by_type(inspection.sketch);
  return inspection;
}

std::string signature_as_text(std::span<const Signature> inputs, std::span<const Signature> outputs) {
  std::vector<Row> rows;
  const auto add = [&](const char* role, std::span<const Signature> signatures) {
    for (const auto& [name, type] : signatures)
      rows.push_back({role, name, type.dtype == DType::undefined ? "unknown type" : type.to_string()});
  };
  add("Input", inputs);
  add("Output", outputs);
  return as_table(rows);
}

std::string inspection_as_text(const Inspection& inspection) {
  const Sketch& sketch = inspection.sketch;
  std::vector<Row> operators;
  uint64_t total = 0;
  for (const auto& [op_type, count] : inspection.operators) {
    operators.push_back({op_type, describe_count(count)});
    total += count;
  }
  std::vector<Row> figures = {
      {"File", concat({inspection.is_crest ? ".crest, " : "ONNX, ", describe_bytes(inspection.file_bytes)})},
      {"Parameters",
       concat({describe_count(sketch.parameters), " (", describe_bytes(sketch.parameter_bytes), ")"})},
  };
  if (inspection.costs) add_costs(*inspection.costs, figures);
  figures.push_back({"Operators", describe_count(total)});

  std::string text = concat({signature_as_text(signatures_of(sketch.inputs), signatures_of(sketch.outputs)),
                             "\n", as_table(figures), as_table(operators, "  ")});
  if (!inspection.unsupported.empty()) text += "\nUnsupported\n";
  for (const std::string& line : inspection.unsupported) text += concat({"  ", printable(line), "\n"});
  return text;
}

}  // namespace firecrest::cli
