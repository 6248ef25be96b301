#pragma once

#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>

#include "core/graph/attributes.h"

namespace firecrest::onnx {

using WireType = protozero::pbf_wire_type;

/// Throws `invalid_model` for bytes that break protobuf's encoding or ONNX's schema.
[[noreturn]] void fail_malformed();

/// Removes one varint from the front of `bytes`.
uint64_t take_varint(std::string_view& bytes);

/// The fields of one message. protozero only asserts that a field has the wire type that its reader expects;
/// this checks it, and throws `Error` alone.
class Fields {
 public:
  explicit Fields(std::string_view message) : reader_(message.data(), message.size()) {}

  bool next();
  uint32_t number() const { return number_; }

  int64_t integer() const;
  /// A string or a nested message.
  std::string_view bytes() const;
  /// The encoded elements that this field adds to a repeated one, whether it is packed or not.
  std::string_view elements(WireType element_type) const;
  void append_to(Ints& values) const;
  void append_to(Floats& values) const;

 private:
  protozero::pbf_reader reader_;
  uint32_t number_ = 0;
  WireType wire_type_ = WireType::unknown;
  std::string_view payload_;
};

/// The last string or nested message with this number. Its `data()` is null where there is none.
std::string_view find_bytes(std::string_view message, uint32_t number);

}  // namespace firecrest::onnx
