#include "tools/cli/bench.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

using json = nlohmann::ordered_json;

constexpr size_t slowest_steps_shown = 10;

/// By name, in the order in which they are shown.
std::vector<std::pair<std::string, double>> statistics_of(std::vector<double> times) {
  std::ranges::sort(times);
  const auto quantile = [&](double fraction) {
    const double position = fraction * static_cast<double>(times.size() - 1);
    const auto below = static_cast<size_t>(position);
    return std::lerp(times[below], times[std::min(below + 1, times.size() - 1)],
                     position - std::floor(position));
  };
  const double mean = std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
  return {{"median", quantile(0.5)},
          {"mean", mean},
          {"min", times.front()},
          {"p90", quantile(0.9)},
          {"max", times.back()}};
}

/// To three digits, but with no exponent for a long time.
std::string describe_time(double milliseconds) {
  return (milliseconds < 100 ? describe_real(milliseconds) : describe_count(std::llround(milliseconds))) +
         " ms";
}

std::string describe_profile(std::vector<StepTime> steps) {
  double total = 0;
  std::map<std::pair<std::string, std::string>, std::pair<double, int>> sums;
  for (const StepTime& step : steps) {
    auto& [milliseconds, count] = sums[{step.op, step.backend}];
    milliseconds += step.milliseconds;
    ++count;
    total += step.milliseconds;
  }
  const auto share = [&](double time) {
    return concat({total > 0 ? std::llround(100 * time / total) : 0, "%"});
  };

  std::vector<std::pair<decltype(sums)::key_type, decltype(sums)::mapped_type>> sorted(sums.begin(),
                                                                                       sums.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<Row> operators = {{"Operator", "Backend", "Steps", "Time", "Share"}};
  for (const auto& [kind, sum] : sorted)
    operators.push_back(
        {kind.first, kind.second, concat({sum.second}), describe_time(sum.first), share(sum.first)});

  std::ranges::stable_sort(steps, std::greater(), &StepTime::milliseconds);
  steps.resize(std::min(steps.size(), slowest_steps_shown));
  std::vector<Row> slowest = {{"Slowest steps", "Output", "Time", "Share", "Node"}};
  for (const StepTime& step : steps) {
    slowest.push_back({step.op, to_string(step.shape), describe_time(step.milliseconds),
                       share(step.milliseconds), step.name});
  }
  return concat({"\n", as_table(operators), "\n", as_table(slowest)});
}

std::string as_text(const Execution& execution, bool has_profile) {
  const std::string statistics = join(statistics_of(execution.run_milliseconds), ", ", [](const auto& entry) {
    return entry.first + " " + describe_time(entry.second);
  });
  const std::string backend = concat({execution.backend, ", ", execution.simd, " SIMD, ", execution.threads,
                                      execution.threads == 1 ? " thread" : " threads"});
  const std::string memory = concat({describe_bytes(execution.weight_bytes), " of weights, ",
                                     describe_bytes(execution.working_bytes), " working"});
  const std::vector<Row> rows = {{"Backend", backend},
                                 {"Memory", memory},
                                 {"Load", describe_time(execution.load_milliseconds)},
                                 {"First run", describe_time(execution.first_run_milliseconds)},
                                 {"Timed runs", describe_count(execution.run_milliseconds.size())},
                                 {"Each", statistics}};
  return concat({describe_feeds(execution.feeds), "\n", as_table(rows),
                 has_profile ? describe_profile(execution.profile) : ""});
}

std::string as_json(const Execution& execution, bool has_profile) {
  json report = {{"inputs", json::array()},
                 {"backend", execution.backend},
                 {"simd", execution.simd},
                 {"threads", execution.threads},
                 {"weightBytes", execution.weight_bytes},
                 {"workingBytes", execution.working_bytes},
                 {"loadMilliseconds", execution.load_milliseconds},
                 {"firstRunMilliseconds", execution.first_run_milliseconds},
                 {"runs", execution.run_milliseconds.size()}};
  for (const Feed& feed : execution.feeds) {
    const Tensor& tensor = feed.value.items.front();
    report["inputs"].push_back({{"name", feed.name},
                                {"dtype", dtype_name(tensor.dtype())},
                                {"shape", tensor.shape()},
                                {"values", feed.origin}});
  }
  for (const auto& [name, time] : statistics_of(execution.run_milliseconds))
    report["runMilliseconds"][name] = time;
  report["profile"] = has_profile ? json::array() : json();
  for (const StepTime& step : execution.profile) {
    report["profile"].push_back({{"operator", step.op},
                                 {"name", step.name},
                                 {"backend", step.backend},
                                 {"shape", step.shape},
                                 {"milliseconds", step.milliseconds}});
  }
  // In ASCII, so that no name can steer a terminal.
  return report.dump(2, ' ', true, json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string bench_model(const ExecutionOptions& options, const Repetitions& repetitions, bool is_json) {
  StringTable strings;
  return (is_json ? as_json : as_text)(execute(options, repetitions, strings), repetitions.profiles);
}

}  // namespace firecrest::cli
