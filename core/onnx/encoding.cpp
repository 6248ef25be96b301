#include "core/onnx/encoding.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "core/onnx/fields.h"

namespace firecrest::onnx {
namespace {

/// The first opset of each version of the format, from 8 on.
constexpr int64_t opsets_by_ir_version[] = {15, 19, 21, 23, 24, 25};

int64_t ir_version_for(int64_t opset) {
  return 7 + std::ranges::count_if(opsets_by_ir_version, [&](int64_t first) { return first <= opset; });
}

/// By `AttributeKind`.
constexpr AttributeType attribute_types[] = {
    AttributeType::integer, AttributeType::real,  AttributeType::text,   AttributeType::integers,
    AttributeType::reals,   AttributeType::texts, AttributeType::tensor,
};

Message wrapped_in(uint32_t container, const Message& type) {
  return Message().nested(container, Message().nested(tensor_type_field::elem_type, type));
}

}  // namespace

Message& Message::integer(uint32_t field, int64_t value) {
  protozero::pbf_writer(bytes_).add_int64(field, value);
  return *this;
}

Message& Message::real(uint32_t field, float value) {
  protozero::pbf_writer(bytes_).add_float(field, value);
  return *this;
}

Message& Message::text(uint32_t field, std::string_view value) {
  protozero::pbf_writer(bytes_).add_bytes(field, value.data(), value.size());
  return *this;
}

Message& Message::unfinished(uint32_t field, const Message& start, uint64_t bytes_to_follow) {
  protozero::add_varint_to_buffer(&bytes_, field << 3 | static_cast<uint32_t>(WireType::length_delimited));
  protozero::add_varint_to_buffer(&bytes_, start.size() + bytes_to_follow);
  return merge(start);
}

Message& Message::merge(const Message& other) {
  bytes_ += other.bytes_;
  return *this;
}

Message encode_tensor_header(std::string_view name, DType dtype, IntSpan shape) {
  Message tensor;
  for (const int64_t size : shape) tensor.integer(tensor_field::dims, size);
  tensor.integer(tensor_field::data_type, static_cast<int64_t>(dtype)).text(tensor_field::name, name);
  return tensor;
}

Message encode_tensor(std::string_view name, const Tensor& tensor, const StringTable& strings) {
  Message message = encode_tensor_header(name, tensor.dtype(), tensor.shape());
  if (tensor.dtype() == DType::string) {
    for (const uint32_t handle : tensor.elements<uint32_t>())
      message.text(tensor_field::string_data, strings.text(handle));
  } else if (const std::span<const std::byte> bytes = tensor.view().bytes(); !bytes.empty()) {
    message.text(tensor_field::raw_data, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  return message;
}

void add_external_entry(Message& tensor, std::string_view key, std::string_view value) {
  if (key == "location") tensor.integer(tensor_field::data_location, 1);
  tensor.nested(tensor_field::external_data,
                Message().text(entry_field::key, key).text(entry_field::value, value));
}

Message encode_type(const ValueType& type, std::string (*name_of)(Dim)) {
  Message tensor;
  tensor.integer(tensor_type_field::elem_type, static_cast<int64_t>(type.dtype));
  if (type.shape && !type.has_keys()) {
    Message shape;
    for (const Dim size : *type.shape) {
      Message dimension;
      if (size.is_static()) {
        dimension.integer(dimension_field::dim_value, size.value());
      } else if (const std::string label = name_of(size); !label.empty()) {
        dimension.text(dimension_field::dim_param, label);
      }
      shape.nested(shape_field::dim, dimension);
    }
    tensor.nested(tensor_type_field::shape, shape);
  }
  Message encoded = Message().nested(type_field::tensor_type, tensor);
  if (type.has_keys()) {
    encoded = Message().nested(type_field::map_type,
                               Message()
                                   .integer(map_type_field::key_type, static_cast<int64_t>(type.key_dtype))
                                   .nested(map_type_field::value_type, encoded));
  }
  if (type.is_sequence) encoded = wrapped_in(type_field::sequence_type, encoded);
  if (type.is_optional) encoded = wrapped_in(type_field::optional_type, encoded);
  return encoded;
}

Message encode_value_info(std::string_view name, const ValueType& type, std::string (*name_of)(Dim)) {
  return Message()
      .text(value_info_field::name, name)
      .nested(value_info_field::type, encode_type(type, name_of));
}

Message encode_attribute_header(std::string_view name, AttributeType type) {
  return Message()
      .text(attribute_field::name, name)
      .integer(attribute_field::type, static_cast<int64_t>(type));
}

Message encode_attribute(std::string_view name, const Attribute& value, const StringTable& strings) {
  Message attribute = encode_attribute_header(name, attribute_types[value.index()]);
  if (const auto* one = std::get_if<int64_t>(&value)) attribute.integer(attribute_field::i, *one);
  if (const auto* one = std::get_if<float>(&value)) attribute.real(attribute_field::f, *one);
  if (const auto* one = std::get_if<std::string>(&value)) attribute.text(attribute_field::s, *one);
  if (const auto* one = std::get_if<Constant>(&value))
    attribute.nested(attribute_field::t, encode_tensor("", one->load(), strings));
  if (const auto* list = std::get_if<Ints>(&value)) {
    for (const int64_t item : *list) attribute.integer(attribute_field::ints, item);
  }
  if (const auto* list = std::get_if<Floats>(&value)) {
    for (const float item : *list) attribute.real(attribute_field::floats, item);
  }
  if (const auto* list = std::get_if<Strings>(&value)) {
    for (const std::string& item : *list) attribute.text(attribute_field::strings, item);
  }
  return attribute;
}

Message encode_node(std::string_view op_type, const Strings& inputs, const Strings& outputs) {
  Message node;
  for (const std::string& input : inputs) node.text(node_field::input, input);
  for (const std::string& output : outputs) node.text(node_field::output, output);
  node.text(node_field::op_type, op_type);
  return node;
}

Message encode_model_header(int64_t opset) {
  Message model;
  model.integer(model_field::ir_version, ir_version_for(opset)).text(model_field::producer_name, "firecrest");
  add_opset_import(model, "", opset);
  return model;
}

void add_opset_import(Message& model, std::string_view domain, int64_t version) {
  model.nested(model_field::opset_import,
               Message().text(opset_field::domain, domain).integer(opset_field::version, version));
}

}  // namespace firecrest::onnx
