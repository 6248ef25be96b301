#pragma once

#include <string>

#include "tools/cli/execution.h"

namespace firecrest::cli {

/// Runs a model once, and saves its outputs in `folder` unless that is empty. Returns the report.
std::string run_model(const ExecutionOptions& options, const std::string& folder);

}  // namespace firecrest::cli
