#pragma once

#include <string>

#include "tools/cli/feeds.h"

namespace firecrest::cli {

struct CompareOptions {
  /// It runs as it is written, on the reference kernels.
  std::string first;
  /// It runs as `load` would run it.
  std::string second;
  /// Whether the second runs just as the first does.
  bool is_second_as_written = false;
  FeedOptions feeds;
  /// An output passes within either.
  double relative_tolerance = 1e-4;
  double absolute_tolerance = 0;
  bool allows_newer_opsets = false;
  bool shows_progress = false;
};

struct Comparison {
  std::string report;
  bool matches = true;
};

Comparison compare_models(const CompareOptions& options);

}  // namespace firecrest::cli
