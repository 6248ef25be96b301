#pragma once

#include <span>
#include <string>
#include <string_view>

namespace firecrest {

/// A sentence for an error about a name that is not among `names`: it lists them all where they are few, and
/// else the most similar ones.
std::string suggest_names(std::string_view wanted, std::span<const std::string_view> names);

}  // namespace firecrest
