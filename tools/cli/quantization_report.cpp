#include "tools/cli/quantization_report.h"

#include <algorithm>
#include <cmath>

#include "tools/cli/difference.h"
#include "tools/cli/results.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

double relative_error(const QuantizedWeight& weight) {
  return weight.squared_error == 0 ? 0 : std::sqrt(weight.squared_error / weight.squared_norm);
}

Row row_of(std::string subject, const QuantizedWeight& weight) {
  return {std::move(subject), describe_count(weight.count), describe_real(relative_error(weight))};
}

}  // namespace

std::string weight_errors_as_text(std::span<const QuantizedWeight> weights) {
  if (weights.empty()) return "Nothing was quantised: no layer or table has large float weights.\n";
  QuantizedWeight all;
  for (const QuantizedWeight& weight : weights) {
    all.count += weight.count;
    all.squared_error += weight.squared_error;
    all.squared_norm += weight.squared_norm;
  }
  std::vector<Row> rows = {{"Quantised", "Weights", "Relative L2"},
                           row_of(concat({"All ", weights.size(), " tensors"}), all)};
  std::vector<QuantizedWeight> worst(std::min<size_t>(weights.size(), 3));
  std::ranges::partial_sort_copy(weights, worst, std::greater(), relative_error, relative_error);
  for (const QuantizedWeight& weight : worst) rows.push_back(row_of("Worst: " + weight.reader, weight));
  return as_table(rows);
}

std::string output_errors_as_text(Graph original, Graph quantized) {
  constexpr std::string_view advice = "`firecrest compare` takes real inputs, with --input.\n";
  std::vector<Row> rows = {{"Output", "Max absolute", "Relative L2"}};
  try {
    StringTable strings;
    const std::vector<Feed> feeds = make_feeds(original, quantized, {}, strings);
    const Results expected = run_once(std::move(original), RunMode::optimized, feeds, strings);
    const Results actual = run_once(std::move(quantized), RunMode::optimized, feeds, strings);
    for (size_t index = 0; index < expected.size(); ++index) {
      const Difference difference = difference_between(expected[index].value, actual[index].value);
      const std::string& name = expected[index].name;
      rows.push_back(difference.mismatch.empty() ? Row{name, describe_real(difference.max_absolute),
                                                       describe_real(difference.relative_l2)}
                                                 : Row{name, "-", "-", difference.mismatch});
    }
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    return concat({"The outputs' error was not measured, as seeded inputs do not run: ",
                   printable(cause.substr(0, cause.find('\n'))), "\n", advice});
  }
  return concat({as_table(rows), "These are for seeded inputs. ", advice});
}

}  // namespace firecrest::cli
