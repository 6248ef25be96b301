#include "tools/cli/convert.h"

#include <algorithm>
#include <utility>

#include "core/format/save.h"
#include "core/graph/copy.h"
#include "core/passes/graph_totals.h"
#include "core/passes/pipeline.h"
#include "tools/cli/inspection.h"
#include "tools/cli/measures.h"
#include "tools/cli/progress.h"
#include "tools/cli/quantization_report.h"
#include "tools/cli/staged_files.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

bool writes_crest(const ConvertOptions& options) {
  if (!options.format.empty()) return options.format == "crest";
  const std::string name = lowercase(options.output);
  if (name.ends_with(".crest") || name.ends_with(".onnx")) return name.ends_with(".crest");
  fail(ErrorCode::invalid_input, {"The name ", options.output,
                                  " ends in neither .crest nor .onnx. Add --format crest or --format onnx."});
}

void check_skipped(const Strings& skipped) {
  Strings unknown = skipped;
  for (const Pass& pass : all_passes()) {
    std::erase(unknown, pass.name);
    for (const Rule& rule : pass.rules) std::erase(unknown, rule.name);
  }
  if (unknown.empty()) return;
  fail(ErrorCode::invalid_input,
       {"No pass or rule is called ",
        join(unknown, " or ", [](const std::string& name) { return concat({"\"", name, "\""}); }),
        ". The passes are ", join(all_passes(), ", ", [](const Pass& pass) { return pass.name; }),
        "; `firecrest passes` lists their rules."});
}

struct Figures {
  uint64_t operators;
  uint64_t file_bytes;
  uint64_t working_bytes;
};

Figures measure(const Graph& graph, uint64_t file_bytes) {
  return {count_operators(graph), file_bytes, estimate_working_bytes(graph)};
}

std::string figures_as_text(const Figures& before, const Figures& after, bool is_dynamic) {
  Row memory = {"Working memory", describe_bytes(before.working_bytes), describe_bytes(after.working_bytes)};
  if (is_dynamic) memory.emplace_back("with each dynamic size at 1");
  return as_table({{"", "Before", "After"},
                   {"Operators", describe_count(before.operators), describe_count(after.operators)},
                   {"Size", describe_bytes(before.file_bytes), describe_bytes(after.file_bytes)},
                   memory});
}

std::string rewrites_as_text(const RewriteCount& count) {
  if (!count.is_spent()) return concat({"Rewrites: ", count.done, "\n"});
  return concat({"Rewrites: stopped after ", count.done, count.last.empty() ? "" : "; the last was ",
                 printable(count.last), "\n"});
}

}  // namespace

std::string convert_model(const ConvertOptions& options) {
  const bool is_crest = writes_crest(options);
  check_skipped(options.skipped);
  Progress progress(options.shows_progress);
  progress.show("Reading");
  ModelInput model(options.input, options.allows_newer_opsets);
  Graph graph = model.import();
  StagedFiles staged(options.output, model.files());

  // Sizes that are fixed before the cut carry over to the values at which it cuts.
  FixedSizes later_sizes = options.sizes;
  const FixedSizes sizes =
      options.cut.empty() ? std::exchange(later_sizes, {}) : later_sizes.take_those_of(graph);
  if (!sizes.empty()) graph = fix_sizes(graph, sizes);
  const Figures before = measure(graph, model.total_bytes());
  const bool is_dynamic = has_dynamic_sizes(graph);
  if (!options.cut.empty()) graph = cut_graph(graph, options.cut);
  if (!later_sizes.empty()) graph = fix_sizes(graph, later_sizes);

  progress.show("Optimising", 0);
  RewriteCount rewrites{.limit = options.max_rewrites};
  const auto show_optimizing = [&](double done) { progress.show("Optimising", done); };
  const PassOptions passes{.skipped = options.skipped, .on_progress = show_optimizing};
  optimize_graph(graph, passes, rewrites);
  std::string quantized;
  if (options.quantization) {
    progress.show("Quantising");
    Graph original = options.measures_outputs ? copy_graph(graph) : Graph();
    const std::vector<QuantizedWeight> weights = quantize_weights(graph, *options.quantization);
    optimize_graph(graph, passes, rewrites);
    quantized = weight_errors_as_text(weights) + "\n";
    if (options.measures_outputs && !weights.empty()) {
      progress.show("Measuring the error");
      quantized += output_errors_as_text(std::move(original), copy_graph(graph)) + "\n";
    }
  }
  // `load` must not make up for rewrites that were left out on purpose.
  const bool is_final = !options.skipped.empty() || rewrites.is_spent() || !has_unfolded_weights(graph);
  Figures after = measure(graph, 0);

  progress.show("Writing", 0);
  const SaveOptions saving{.file_name = std::filesystem::path(options.output).filename(),
                           .max_file_bytes = options.max_file_bytes,
                           .float16_weights = options.float16_weights,
                           .is_optimized = is_final,
                           .on_progress = [&](uint64_t done, uint64_t total) {
                             progress.show("Writing", static_cast<double>(done) /
                                                          static_cast<double>(std::max<uint64_t>(total, 1)));
                           }};
  (is_crest ? save_crest : save_onnx)(graph, saving,
                                      [&](const std::string& name) { return staged.open(name); });
  staged.commit();

  std::vector<Row> written;
  for (const StagedFiles::File& file : staged.files()) {
    after.file_bytes += file.bytes;
    written.push_back({"Wrote", file.path, describe_bytes(file.bytes)});
  }
  return concat({signature_as_text(input_signatures(graph), output_signatures(graph)), "\n",
                 figures_as_text(before, after, is_dynamic || has_dynamic_sizes(graph)), "\n", quantized,
                 rewrites_as_text(rewrites), as_table(written)});
}

std::string passes_as_text() {
  std::string text;
  for (const Pass& pass : all_passes()) {
    text += concat({pass.name, ": ", pass.description, "\n"});
    for (const Rule& rule : pass.rules) text += concat({"  ", rule.name, "\n"});
  }
  return text;
}

}  // namespace firecrest::cli
