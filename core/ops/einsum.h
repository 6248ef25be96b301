#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace firecrest {

/// An Einsum equation with one label for each axis. The axes of an ellipsis have labels that are no letters.
struct EinsumLabels {
  std::vector<std::string> inputs;
  std::string output;
};

/// Rejects an equation that is malformed, or does not fit inputs of these ranks.
EinsumLabels parse_einsum(std::string_view equation, const std::vector<size_t>& ranks);

}  // namespace firecrest
