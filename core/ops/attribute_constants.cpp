#include "core/ops/attribute_constants.h"

#include <cstring>

namespace firecrest {
namespace {

Constant copy_of(DType dtype, Ints shape, const void* elements) {
  Tensor tensor(dtype, std::move(shape));
  const std::span<std::byte> bytes = tensor.view().bytes();
  if (!bytes.empty()) std::memcpy(bytes.data(), elements, bytes.size());
  return Constant(std::move(tensor));
}

Constant string_constant(Ints shape, std::span<const std::string> texts, StringTable& strings) {
  Tensor tensor(DType::string, std::move(shape));
  uint32_t* handle = tensor.elements<uint32_t>().data();
  for (const std::string& text : texts) *handle++ = strings.intern(text);
  return Constant(std::move(tensor));
}

}  // namespace

Constant as_constant(const Attribute& value, StringTable& strings) {
  if (const auto* one = std::get_if<int64_t>(&value)) return copy_of(DType::int64, {}, one);
  if (const auto* one = std::get_if<float>(&value)) return copy_of(DType::float32, {}, one);
  if (const auto* one = std::get_if<std::string>(&value)) return string_constant({}, {one, 1}, strings);
  if (const auto* list = std::get_if<Ints>(&value))
    return copy_of(DType::int64, {std::ssize(*list)}, list->data());
  if (const auto* list = std::get_if<Floats>(&value))
    return copy_of(DType::float32, {std::ssize(*list)}, list->data());
  if (const auto* list = std::get_if<Strings>(&value))
    return string_constant({std::ssize(*list)}, *list, strings);
  return *std::get_if<Constant>(&value);
}

}  // namespace firecrest
