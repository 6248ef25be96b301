#include "core/passes/fingerprints.h"

#include <algorithm>
#include <array>

namespace firecrest {
namespace {

template <typename Element>
std::string_view as_text(std::span<Element> elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
}

uint64_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

uint64_t hash_of_type(const Constant& constant) {
  return mix(hash_of(as_text(std::span(constant.shape()))), static_cast<uint64_t>(constant.dtype()));
}

/// For the kinds that are plain bytes.
std::optional<std::string_view> bytes_of(const Attribute& value) {
  if (const auto* one = std::get_if<int64_t>(&value)) return as_text(std::span(one, 1));
  if (const auto* one = std::get_if<float>(&value)) return as_text(std::span(one, 1));
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* list = std::get_if<Ints>(&value)) return as_text(std::span(*list));
  if (const auto* list = std::get_if<Floats>(&value)) return as_text(std::span(*list));
  return std::nullopt;
}

uint64_t hash_of_value(const Attribute& value) {
  if (const auto* tensor = std::get_if<Constant>(&value)) return fingerprint(*tensor);
  uint64_t hash = hash_of(bytes_of(value).value_or(""));
  if (const auto* sizes = std::get_if<Dims>(&value)) {
    for (const Dim size : *sizes) hash = mix(hash, size.hash());
  }
  return hash;
}

template <typename Kind>
bool are_equal(const Attribute& a, const Attribute& b) {
  return std::holds_alternative<Kind>(a) && *std::get_if<Kind>(&a) == *std::get_if<Kind>(&b);
}

bool identical_values(const Attribute& a, const Attribute& b) {
  if (a.index() != b.index()) return false;
  if (const auto bytes = bytes_of(a)) return bytes == bytes_of(b);
  if (const auto* tensor = std::get_if<Constant>(&a)) return identical(*tensor, *std::get_if<Constant>(&b));
  return are_equal<Dims>(a, b) || are_equal<Strings>(a, b) || are_equal<Body>(a, b);
}

}  // namespace

uint64_t mix(uint64_t hash, uint64_t value) {
  const std::array pair = {hash, value};
  return hash_of(as_text(std::span<const uint64_t>(pair)));
}

std::optional<uint64_t> sampled_fingerprint(const Constant& constant) {
  std::array<std::byte, 256> buffer{};
  const size_t size = byte_size(constant.dtype(), constant.shape());
  const std::span sample = std::span(buffer).first(std::min(size, buffer.size()));
  if (!constant.peek((size - sample.size()) / 2, sample)) return std::nullopt;
  return mix(hash_of_type(constant), hash_of(as_text(sample)));
}

uint64_t fingerprint(const Constant& constant) {
  return mix(hash_of_type(constant), hash_of(as_text(constant.load().view().bytes())));
}

bool identical(const Constant& a, const Constant& b) {
  if (a.identity() == b.identity()) return true;
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         as_text(a.load().view().bytes()) == as_text(b.load().view().bytes());
}

uint64_t fingerprint(const Attributes& attributes) {
  uint64_t sum = 0;
  for (const auto& [name, value] : attributes) sum += mix(hash_of(name), hash_of_value(value));
  return sum;
}

bool identical(const Attributes& a, const Attributes& b) {
  return std::ranges::distance(a) == std::ranges::distance(b) &&
         std::ranges::all_of(a, [&](const Attributes::Entry& entry) {
           const Attribute* other = b.find(entry.first);
           return other && identical_values(entry.second, *other);
         });
}

}  // namespace firecrest
