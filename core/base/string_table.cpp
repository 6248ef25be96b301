#include "core/base/string_table.h"

namespace firecrest {

uint32_t StringTable::intern(std::string_view text) {
  if (const auto known = handles_.find(text); known != handles_.end()) return known->second;
  const auto handle = static_cast<uint32_t>(texts_.size());
  handles_.emplace(texts_.emplace_back(text), handle);
  return handle;
}

void StringTable::truncate(size_t size) {
  for (; texts_.size() > size; texts_.pop_back()) handles_.erase(texts_.back());
}

}  // namespace firecrest
