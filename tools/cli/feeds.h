#pragma once

#include <map>
#include <string>

#include "core/passes/fix_sizes.h"
#include "core/runtime/session.h"

namespace firecrest::cli {

/// Both ends are included.
struct ValueRange {
  double low;
  double high;
};

/// All keys are the names of inputs.
struct FeedOptions {
  uint64_t seed = 0;
  FixedSizes sizes;
  std::map<std::string, ValueRange> ranges;
  /// Paths of .npy files.
  std::map<std::string, std::string> files;
};

struct Feed {
  std::string name;
  /// A tensor is a container of one item.
  Container value;
  /// Its file, or how it was drawn.
  std::string origin;
};

/// A value for each input of either graph, which suits both where they share its name. Texts go into
/// `strings`.
std::vector<Feed> make_feeds(const Graph& first, const Graph& second, const FeedOptions& options,
                             StringTable& strings);

/// A table of each feed's type and origin.
std::string describe_feeds(const std::vector<Feed>& feeds);

}  // namespace firecrest::cli
