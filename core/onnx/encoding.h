#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/graph/graph.h"
#include "core/onnx/schema.h"

// The messages of onnx.proto that need no knowledge of the graph around them.

namespace firecrest::onnx {

/// A protobuf message that is being written.
class Message {
 public:
  Message& integer(uint32_t field, int64_t value);
  Message& real(uint32_t field, float value);
  Message& text(uint32_t field, std::string_view value);
  Message& nested(uint32_t field, const Message& value) { return text(field, value.bytes_); }
  /// A nested message, of which the caller writes the last `bytes_to_follow` right after this one.
  Message& unfinished(uint32_t field, const Message& start, uint64_t bytes_to_follow);
  /// Adds all of another message's fields.
  Message& merge(const Message& other);

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(bytes_)); }
  size_t size() const { return bytes_.size(); }

 private:
  std::string bytes_;
};

/// A TensorProto without its elements.
Message encode_tensor_header(std::string_view name, DType dtype, IntSpan shape);
Message encode_tensor(std::string_view name, const Tensor& tensor, const StringTable& strings);
/// Adds `offset`, `length` or `location` to a TensorProto. The last of these makes it external.
void add_external_entry(Message& tensor, std::string_view key, std::string_view value);

/// A ValueInfoProto. `name_of` gives a dynamic size its name, or "" for none.
Message encode_value_info(std::string_view name, const ValueType& type, std::string (*name_of)(Dim));
/// A TypeProto.
Message encode_type(const ValueType& type, std::string (*name_of)(Dim));

/// An AttributeProto without its value.
Message encode_attribute_header(std::string_view name, AttributeType type);
/// For all kinds but graphs and dimensions.
Message encode_attribute(std::string_view name, const Attribute& value, const StringTable& strings);

/// A NodeProto without a name or attributes.
Message encode_node(std::string_view op_type, const Strings& inputs, const Strings& outputs);

/// A ModelProto without its graph.
Message encode_model_header(int64_t opset);
void add_opset_import(Message& model, std::string_view domain, int64_t version);

}  // namespace firecrest::onnx
