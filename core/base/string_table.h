#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace firecrest {

/// Gives each distinct string one handle, which is what string tensors store.
class StringTable {
 public:
  /// Handle 0 is the empty string, so zeroed storage is valid.
  StringTable() { intern(""); }
  StringTable(const StringTable&) = delete;
  StringTable& operator=(const StringTable&) = delete;

  uint32_t intern(std::string_view text);
  std::string_view text(uint32_t handle) const { return texts_[handle]; }
  size_t size() const { return texts_.size(); }
  /// Forgets all but the first `size` strings.
  void truncate(size_t size);

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, uint32_t> handles_;
};

}  // namespace firecrest
