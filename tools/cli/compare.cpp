#include "tools/cli/compare.h"

#include <algorithm>

#include "tools/cli/difference.h"
#include "tools/cli/model_input.h"
#include "tools/cli/progress.h"
#include "tools/cli/results.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

const Result* result_named(const Results& results, const std::string& name) {
  const auto found = std::ranges::find(results, name, &Result::name);
  return found == results.end() ? nullptr : &*found;
}

Comparison judge(const Results& expected, const Results& actual, const CompareOptions& options) {
  Comparison comparison;
  std::vector<Row> rows = {{"Output", "Type", "Max absolute", "Relative L2", "Result"}};
  const auto add = [&](const Result& result, const Difference& difference) {
    const bool is_close = difference.relative_l2 <= options.relative_tolerance ||
                          difference.max_absolute <= options.absolute_tolerance;
    std::string verdict = is_close ? "ok" : "DIFFERS: over the tolerance";
    if (!difference.mismatch.empty()) verdict = "DIFFERS: " + difference.mismatch;
    if (difference.shared_non_finite > 0)
      verdict += concat({" (NaN or infinity in both: ", difference.shared_non_finite, ")"});
    const bool is_measured = difference.mismatch.empty() || difference.max_absolute > 0;
    const auto cell = [&](double error) { return is_measured ? describe_real(error) : "-"; };
    rows.push_back({result.name, describe_value(result.value), cell(difference.max_absolute),
                    cell(difference.relative_l2), verdict});
    comparison.matches = comparison.matches && is_close && difference.mismatch.empty();
  };
  for (const Result& result : expected) {
    const Result* twin = result_named(actual, result.name);
    add(result, twin ? difference_between(result.value, twin->value) : Difference{.mismatch = "only in A"});
  }
  for (const Result& result : actual) {
    if (!result_named(expected, result.name)) add(result, {.mismatch = "only in B"});
  }
  comparison.report = as_table(rows);
  return comparison;
}

}  // namespace

Comparison compare_models(const CompareOptions& options) {
  Progress progress(options.shows_progress);
  progress.show("Reading");
  Graph first = ModelInput(options.first, options.allows_newer_opsets).import();
  ModelInput second_input(options.second, options.allows_newer_opsets);
  Graph second = second_input.import();
  StringTable strings;
  const std::vector<Feed> feeds = make_feeds(first, second, options.feeds, strings);

  const auto run = [&](const std::string& path, Graph& graph, RunMode mode) {
    try {
      return run_once(std::move(graph), mode, feeds, strings);
    } catch (const Error& error) {
      fail(error.code(), {"Cannot run ", path, ": ", error.what()});
    }
  };
  // The quicker one first, so that inputs which do not fit show soon.
  progress.show("Running B");
  const RunMode as_loaded = second_input.file().is_optimized() ? RunMode::tuned : RunMode::optimized;
  const Results actual =
      run(options.second, second, options.is_second_as_written ? RunMode::as_written : as_loaded);
  progress.show("Running A");
  const Results expected = run(options.first, first, RunMode::as_written);

  Comparison comparison = judge(expected, actual, options);
  comparison.report = concat({describe_feeds(feeds), "\n", comparison.report});
  return comparison;
}

}  // namespace firecrest::cli
