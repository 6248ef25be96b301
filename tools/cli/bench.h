#pragma once

#include <string>

#include "tools/cli/execution.h"

namespace firecrest::cli {

/// Times a model's load and runs. Returns the report.
std::string bench_model(const ExecutionOptions& options, const Repetitions& repetitions, bool is_json);

}  // namespace firecrest::cli
