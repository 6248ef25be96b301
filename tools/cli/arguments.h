#pragma once

#include "tools/cli/feeds.h"

// The values of options that have the form NAME=VALUE. Each function throws, showing the right form.

namespace firecrest::cli {

/// From `--dim batch=1` and `--shape pixels=1x3x224x224`.
FixedSizes parse_sizes(const Strings& dimensions, const Strings& shapes);
/// From `--range ids=0..999`.
std::map<std::string, ValueRange> parse_ranges(const Strings& arguments);
/// From `--input ids=ids.npy`.
std::map<std::string, std::string> parse_files(const Strings& arguments);

}  // namespace firecrest::cli
