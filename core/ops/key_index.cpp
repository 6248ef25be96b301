#include "core/ops/key_index.h"

#include <bit>
#include <cmath>

#include "core/base/convert.h"
#include "core/kernels/element_bits.h"
#include "core/ops/attribute_constants.h"

namespace firecrest {

std::string_view key_at(const TensorView& tensor, size_t index, const StringTable& strings, int64_t& room) {
  if (tensor.dtype == DType::string) return strings.text(static_cast<const uint32_t*>(tensor.data)[index]);
  const std::byte* element = static_cast<const std::byte*>(tensor.data) + index * bytes_of(tensor.dtype);
  if (dtypes::floats.contains(tensor.dtype)) {
    double value = 0;
    widen<double>(tensor.dtype, element, {&value, 1});
    room = std::isnan(value) ? -1 : value == 0 ? 0 : std::bit_cast<int64_t>(value);
  } else {
    widen<int64_t>(tensor.dtype, element, {&room, 1});
  }
  return {reinterpret_cast<const char*>(&room), sizeof room};
}

KeyIndex::KeyIndex(const TensorView& keys, const StringTable& strings) : keys_(keys.count()) {
  int64_t room = 0;
  for (size_t index = 0; index < keys_.size(); ++index) {
    keys_[index] = key_at(keys, index, strings, room);
    positions_[keys_[index]] = index;
  }
}

size_t KeyIndex::find(const TensorView& tensor, size_t index, const StringTable& strings) const {
  int64_t room = 0;
  const auto found = positions_.find(key_at(tensor, index, strings, room));
  return found == positions_.end() ? size() : found->second;
}

ValueList::ValueList(const Attribute& list, StringTable& strings)
    : values_(as_constant(list, strings).load()) {
  if (values_.dtype() != DType::string) return;
  texts_.reserve(values_.view().count());
  for (const uint32_t handle : values_.elements<uint32_t>()) texts_.emplace_back(strings.text(handle));
}

void ValueList::write(size_t position, const TensorView& into, size_t index, StringTable& strings) const {
  store_bits(into, index,
             texts_.empty() ? load_bits(values_.view(), position) : strings.intern(texts_[position]));
}

}  // namespace firecrest
