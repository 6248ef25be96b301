#include "core/onnx/fields.h"

#include <cstring>

#include "core/base/error.h"

namespace firecrest::onnx {

void fail_malformed() {
  fail(ErrorCode::invalid_model,
       {"The file is not an ONNX model, or it is damaged: its bytes do not follow ONNX's protobuf format."});
}

uint64_t take_varint(std::string_view& bytes) {
  const char* position = bytes.data();
  try {
    const uint64_t value = protozero::decode_varint(&position, position + bytes.size());
    bytes.remove_prefix(position - bytes.data());
    return value;
  } catch (const protozero::exception&) {
    fail_malformed();
  }
}

bool Fields::next() {
  try {
    if (!reader_.next()) return false;
    number_ = reader_.tag();
    wire_type_ = reader_.wire_type();
    std::string_view rest(reader_.data().data(), reader_.length());
    if (wire_type_ == WireType::length_delimited) {
      // protozero compares the length as a ptrdiff_t, which in WebAssembly is negative from 2 GiB on.
      const uint64_t length = take_varint(rest);
      if (length > rest.size()) fail_malformed();
    }
    reader_.skip();
    payload_ = rest.substr(0, rest.size() - reader_.length());
    return true;
  } catch (const protozero::exception&) {
    fail_malformed();
  }
}

int64_t Fields::integer() const {
  if (wire_type_ != WireType::varint) fail_malformed();
  std::string_view encoded = payload_;
  return static_cast<int64_t>(take_varint(encoded));
}

std::string_view Fields::bytes() const {
  if (wire_type_ != WireType::length_delimited) fail_malformed();
  return payload_;
}

std::string_view Fields::elements(WireType element_type) const {
  return wire_type_ == element_type ? payload_ : bytes();
}

void Fields::append_to(Ints& values) const {
  for (std::string_view encoded = elements(WireType::varint); !encoded.empty();) {
    values.push_back(static_cast<int64_t>(take_varint(encoded)));
  }
}

void Fields::append_to(Floats& values) const {
  std::string_view encoded = elements(WireType::fixed32);
  if (encoded.size() % sizeof(float) != 0) fail_malformed();
  for (; !encoded.empty(); encoded.remove_prefix(sizeof(float))) {
    std::memcpy(&values.emplace_back(), encoded.data(), sizeof(float));
  }
}

std::string_view find_bytes(std::string_view message, uint32_t number) {
  std::string_view found;
  for (Fields field(message); field.next();) {
    if (field.number() == number) found = field.bytes();
  }
  return found;
}

}  // namespace firecrest::onnx
