#include "tools/cli/compare.h"

#include <algorithm>
#include <numeric>

#include "tools/cli/difference.h"
#include "tools/cli/model_input.h"
#include "tools/cli/progress.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

struct Result {
  std::string name;
  Container value;
};
using Results = std::vector<Result>;

/// Each graph has its own handles for strings.
void copy_elements(const TensorView& from, const StringTable& from_strings, const TensorView& into,
                   StringTable& into_strings) {
  std::ranges::copy(from.bytes(), into.bytes().begin());
  if (into.dtype != DType::string) return;
  for (uint32_t& handle : into.elements<uint32_t>()) handle = into_strings.intern(from_strings.text(handle));
}

Tensor copy_tensor(const TensorView& from, const StringTable& from_strings, StringTable& into_strings) {
  Tensor copy(from.dtype, {from.shape.begin(), from.shape.end()});
  copy_elements(from, from_strings, copy.view(), into_strings);
  return copy;
}

Container copy_container(Container value, const StringTable& from_strings, StringTable& into_strings) {
  for (Tensor& item : value.items) item = copy_tensor(item.view(), from_strings, into_strings);
  for (Tensor& keys : value.keys) keys = copy_tensor(keys.view(), from_strings, into_strings);
  return value;
}

Results run_once(Session& session, const std::vector<Feed>& feeds, StringTable& strings) {
  std::vector<size_t> wanted(session.outputs().size());
  std::iota(wanted.begin(), wanted.end(), 0);
  session.begin(wanted);
  for (size_t index = 0; index < session.inputs().size(); ++index) {
    const auto& [name, type] = session.inputs()[index];
    const Container& value = std::ranges::find(feeds, name, &Feed::name)->value;
    if (type.is_tensor()) {
      const TensorView from = value.items[0].view();
      copy_elements(from, strings, session.feed(index, from.dtype, from.shape), session.strings());
    } else {
      session.feed_container(index, copy_container(value, strings, session.strings()));
    }
  }
  constexpr double slice_milliseconds = 1000;
  while (!session.advance(slice_milliseconds)) {
  }

  Results results;
  for (const size_t index : wanted) {
    const auto& [name, type] = session.outputs()[index];
    results.push_back(
        {name, type.is_tensor()
                   ? Container{.items = {copy_tensor(session.output(index), session.strings(), strings)}}
                   : copy_container(session.output_container(index), session.strings(), strings)});
  }
  return results;
}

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
  Graph first = ModelInput(options.first).import();
  ModelInput second_input(options.second);
  Graph second = second_input.import();
  StringTable strings;
  const std::vector<Feed> feeds = make_feeds(first, second, options.feeds, strings);

  const auto run = [&](const std::string& path, Graph& graph, bool is_tuned, bool optimize) {
    try {
      Session session(std::move(graph), is_tuned ? make_tuned_backend() : nullptr, optimize);
      return run_once(session, feeds, strings);
    } catch (const Error& error) {
      fail(error.code(), {"Cannot run ", path, ": ", error.what()});
    }
  };
  // The quicker one first, so that inputs which do not fit show soon.
  progress.show("Running B");
  const bool is_as_loaded = !options.is_second_as_written;
  const Results actual =
      run(options.second, second, is_as_loaded, is_as_loaded && !second_input.file().is_optimized());
  progress.show("Running A");
  const Results expected = run(options.first, first, false, false);

  std::vector<Row> rows = {{"Input", "Type", "Values"}};
  for (const Feed& feed : feeds) rows.push_back({feed.name, describe_value(feed.value), feed.origin});
  Comparison comparison = judge(expected, actual, options);
  comparison.report = concat({as_table(rows), "\n", comparison.report});
  return comparison;
}

}  // namespace firecrest::cli
