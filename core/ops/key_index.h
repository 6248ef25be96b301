#pragma once

#include <unordered_map>

#include "core/graph/op_def.h"

// Tables that are made from attributes and outlast a run. They hold texts, since the handles that a run makes
// end with it.

namespace firecrest {

/// Bytes that are the same for equal elements of one dtype, and for all NaNs. Those of a number lie in
/// `room`.
std::string_view key_at(const TensorView& tensor, size_t index, const StringTable& strings, int64_t& room);

/// Finds the position of a key in a list. Of equal keys, the last counts.
class KeyIndex {
 public:
  KeyIndex(const TensorView& keys, const StringTable& strings);
  KeyIndex(const KeyIndex&) = delete;
  KeyIndex& operator=(const KeyIndex&) = delete;

  size_t size() const { return keys_.size(); }
  /// `size()` for a key that is not listed.
  size_t find(const TensorView& tensor, size_t index, const StringTable& strings) const;

 private:
  Strings keys_;
  std::unordered_map<std::string_view, size_t> positions_;
};

/// The items of a list or tensor.
class ValueList {
 public:
  ValueList(const Attribute& list, StringTable& strings);

  void write(size_t position, const TensorView& into, size_t index, StringTable& strings) const;

 private:
  Tensor values_;
  Strings texts_;
};

}  // namespace firecrest
