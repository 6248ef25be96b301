#include "tools/cli/run.h"

#include <algorithm>
#include <cmath>

#include "tools/cli/cast_tensor.h"
#include "tools/cli/difference.h"
#include "tools/cli/output_files.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

constexpr size_t values_shown = 10;

/// Integers are exact, which a double could not be for all of them.
std::string describe_element(const Tensor& tensor, size_t index, double value, const StringTable& strings) {
  switch (tensor.dtype()) {
    case DType::string:
      return in_quotes(strings.text(tensor.elements<uint32_t>()[index]));
    case DType::boolean:
      return value != 0 ? "true" : "false";
    case DType::int64:
      return std::to_string(tensor.elements<int64_t>()[index]);
    case DType::uint64:
      return std::to_string(tensor.elements<uint64_t>()[index]);
    default:
      return inexact_dtypes.contains(tensor.dtype()) ? describe_real(value, 6)
                                                     : concat({std::llround(value)});
  }
}

/// What tells most about values too many to show. Positions are row-major.
template <typename Describe>
std::string summarize(std::span<const double> values, Describe describe) {
  size_t finite = 0;
  size_t lowest = 0;
  size_t highest = 0;
  double sum = 0;
  for (size_t index = 0; index < values.size(); ++index) {
    if (!std::isfinite(values[index])) continue;
    if (finite == 0 || values[index] < values[lowest]) lowest = index;
    if (finite == 0 || values[index] > values[highest]) highest = index;
    sum += values[index];
    ++finite;
  }
  if (finite == 0) return "all NaN or infinite";
  const std::string summary =
      concat({"min ", describe(lowest), " at ", lowest, ", max ", describe(highest), " at ", highest,
              ", mean ", describe_real(sum / static_cast<double>(finite), 6)});
  return finite == values.size() ? summary
                                 : concat({summary, ", ", values.size() - finite, " NaN or infinite"});
}

std::vector<Row> value_rows(const Tensor& tensor, const StringTable& strings) {
  const bool is_text = tensor.dtype() == DType::string;
  const size_t count = tensor.view().count();
  const Tensor widened = is_text ? Tensor() : cast_tensor(tensor, DType::float64);
  const auto describe = [&](size_t index) {
    return describe_element(tensor, index, is_text ? 0 : widened.elements<double>()[index], strings);
  };
  std::string list;
  for (size_t index = 0; index < std::min(count, values_shown); ++index)
    list += concat({index > 0 ? ", " : "", describe(index)});
  std::vector<Row> rows = {{concat({"[", list, count > values_shown ? ", ...]" : "]"})}};
  if (count > values_shown && !is_text) rows.push_back({summarize(widened.elements<double>(), describe)});
  return rows;
}

std::string describe_output(const OutputPart& output, const std::string& path, const StringTable& strings) {
  if (!output.tensor) return as_table({{output.name, "empty"}});
  Row heading = {output.name, describe_value({.items = {*output.tensor}})};
  if (!path.empty()) heading.push_back("saved as " + path);
  return as_table({heading}) + as_table(value_rows(*output.tensor, strings), "  ");
}

}  // namespace

std::string run_model(const ExecutionOptions& options, const std::string& folder) {
  check_output_folder(folder);
  StringTable strings;
  const Execution execution = execute(options, std::nullopt, strings);
  const std::vector<std::string> paths = folder.empty() ? std::vector<std::string>(execution.outputs.size())
                                                        : save_outputs(execution, strings, folder);
  std::string report = describe_feeds(execution.feeds);
  for (size_t index = 0; index < paths.size(); ++index)
    report += "\n" + describe_output(execution.outputs[index], paths[index], strings);
  return report;
}

}  // namespace firecrest::cli
