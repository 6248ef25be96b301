#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/feeds.h"
#include "tools/cli/model_input.h"

// Runs a model on the package's own runtime, so that results and times are those that `load` gives.
// npx/execution.mjs is the other end.

namespace firecrest::cli {

struct ExecutionOptions {
  std::string model;
  FeedOptions feeds;
  /// As the options of `load`. With 0 threads, it chooses.
  std::string backend = "auto";
  std::string simd = "auto";
  int threads = 0;
  bool skips_optimizing = false;
  bool allows_newer_opsets = false;
  bool shows_progress = false;
};

/// The runs that follow the first.
struct Repetitions {
  int warmup = 2;
  /// With 0, as many as `seconds` allow.
  int runs = 0;
  double seconds = 3;
  bool profiles = false;
};

/// A tensor, or one of those that make up a sequence or a map, as "scores[0].keys".
struct OutputPart {
  std::string name;
  /// Absent for an empty sequence or optional.
  std::optional<Tensor> tensor;
};

struct StepTime {
  std::string op;
  std::string name;
  std::string backend;
  Ints shape;
  double milliseconds = 0;
};

struct Execution {
  /// The model's files and those of the feeds.
  InputFiles files;
  std::vector<Feed> feeds;
  /// What the model really got.
  std::string backend;
  std::string simd;
  int threads = 0;
  double load_milliseconds = 0;
  double first_run_milliseconds = 0;
  /// Only without repetitions.
  std::vector<OutputPart> outputs;
  /// Only with them.
  std::vector<double> run_milliseconds;
  std::vector<StepTime> profile;
  uint64_t weight_bytes = 0;
  uint64_t working_bytes = 0;
};

/// The texts of feeds and outputs go into `strings`.
Execution execute(const ExecutionOptions& options, const std::optional<Repetitions>& repetitions,
                  StringTable& strings);

}  // namespace firecrest::cli
