#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "core/base/error.h"

namespace firecrest::format {

class UniqueNames {
 public:
  /// False if it was taken already.
  bool reserve(const std::string& name) { return last_suffixes_.emplace(name, 0).second; }

  /// `wish` if it is free, and otherwise that with a number. An empty wish gives way to `stem`.
  std::string take(std::string_view wish, std::string_view stem) {
    const std::string base(wish.empty() ? stem : wish);
    std::string name = base;
    while (!reserve(name)) name = concat({base, "_", ++last_suffixes_[base]});
    return name;
  }

 private:
  std::unordered_map<std::string, size_t> last_suffixes_;
};

}  // namespace firecrest::format
