#include "tools/cli/bench.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

using Json = nlohmann::ordered_json;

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

/// The steps of one operator on one backend.
struct OperatorTime {
  std::string op;
  std::string backend;
  int steps = 0;
  double milliseconds = 0;
};

std::vector<OperatorTime> sum_by_operator(const std::vector<StepTime>& steps) {
  std::vector<OperatorTime> sums;
  for (const StepTime& step : steps) {
    auto sum = std::ranges::find_if(
        sums, [&](const OperatorTime& each) { return each.op == step.op && each.backend == step.backend; });
    if (sum == sums.end()) sum = sums.insert(sum, OperatorTime{step.op, step.backend});
    ++sum->steps;
    sum->milliseconds += step.milliseconds;
  }
  std::ranges::sort(sums, std::greater(), &OperatorTime::milliseconds);
  return sums;
}

std::string describe_profile(std::vector<StepTime> steps) {
  double total = 0;
  for (const StepTime& step : steps) total += step.milliseconds;
  const auto share = [&](double time) {
    return concat({total > 0 ? std::llround(100 * time / total) : 0, "%"});
  };

  std::vector<Row> operators = {{"Operator", "Backend", "Steps", "Time", "Share"}};
  for (const auto& [op, backend, count, milliseconds] : sum_by_operator(steps))
    operators.push_back({op, backend, concat({count}), describe_time(milliseconds), share(milliseconds)});

  std::ranges::sort(steps, std::greater(), &StepTime::milliseconds);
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
  Json report = {{"inputs", Json::array()},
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
  report["profile"] = has_profile ? Json::array() : Json();
  for (const StepTime& step : execution.profile) {
    report["profile"].push_back({{"operator", step.op},
                                 {"name", step.name},
                                 {"backend", step.backend},
                                 {"shape", step.shape},
                                 {"milliseconds", step.milliseconds}});
  }
  // In ASCII, so that no name can steer a terminal.
  return report.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string bench_model(const ExecutionOptions& options, const Repetitions& repetitions, bool is_json) {
  StringTable strings;
  return (is_json ? as_json : as_text)(execute(options, repetitions, strings), repetitions.profiles);
}

}  // namespace firecrest::cli
