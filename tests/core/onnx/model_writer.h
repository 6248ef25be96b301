#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/dtype.h"
#include "core/graph/attributes.h"

// Writes ONNX files for tests. The field numbers are spelled out again here, so that a wrong one in the
// importer cannot cancel out.

namespace firecrest::onnx_test {

/// An encoded protobuf message. Each call appends one field.
struct Message {
  Message& integer(uint32_t field, int64_t value) {
    protozero::pbf_writer(bytes).add_int64(field, value);
    return *this;
  }
  Message& real(uint32_t field, float value) {
    protozero::pbf_writer(bytes).add_float(field, value);
    return *this;
  }
  Message& text(uint32_t field, std::string_view value) {
    protozero::pbf_writer(bytes).add_string(field, std::string(value));
    return *this;
  }
  Message& integers(uint32_t field, const Ints& values) {
    for (const int64_t value : values) integer(field, value);
    return *this;
  }
  Message& packed_integers(uint32_t field, const Ints& values) {
    protozero::pbf_writer(bytes).add_packed_int64(field, values.begin(), values.end());
    return *this;
  }
  Message& texts(uint32_t field, const Strings& values) {
    for (const std::string& value : values) text(field, value);
    return *this;
  }
  Message& child(uint32_t field, const Message& value) { return text(field, value.bytes); }
  Message& children(uint32_t field, const std::vector<Message>& values) {
    for (const Message& value : values) child(field, value);
    return *this;
  }

  std::string bytes;
};
using Messages = std::vector<Message>;

template <typename Element>
std::string bytes_of_elements(const std::vector<Element>& values) {
  const auto* start = reinterpret_cast<const char*>(values.data());
  return {start, start + values.size() * sizeof(Element)};
}

/// A TensorProto with no data yet.
inline Message tensor_header(std::string_view name, DType dtype, const Ints& shape) {
  return Message().integers(1, shape).integer(2, static_cast<int64_t>(dtype)).text(8, name);
}

inline Message float_tensor(std::string_view name, const Ints& shape, const Floats& values) {
  return tensor_header(name, DType::float32, shape).text(9, bytes_of_elements(values));
}

inline Message int64_tensor(std::string_view name, const Ints& shape, const Ints& values) {
  return tensor_header(name, DType::int64, shape).text(9, bytes_of_elements(values));
}

/// An empty `offset` or `length` is left out.
inline Message external_tensor(std::string_view name, const Ints& shape, std::string_view location,
                               std::string_view offset = "", std::string_view length = "") {
  Message tensor = tensor_header(name, DType::float32, shape).integer(14, 1);
  for (const auto& [key, value] : {std::pair("location", location), {"offset", offset}, {"length", length}}) {
    if (!value.empty()) tensor.child(13, Message().text(1, key).text(2, value));
  }
  return tensor;
}

inline Message attribute_header(std::string_view name, int type) {
  return Message().text(1, name).integer(20, type);
}
inline Message real_attribute(std::string_view name, float value) {
  return attribute_header(name, 1).real(2, value);
}
inline Message int_attribute(std::string_view name, int64_t value) {
  return attribute_header(name, 2).integer(3, value);
}
inline Message text_attribute(std::string_view name, std::string_view value) {
  return attribute_header(name, 3).text(4, value);
}
inline Message tensor_attribute(std::string_view name, const Message& value) {
  return attribute_header(name, 4).child(5, value);
}
inline Message graph_attribute(std::string_view name, const Message& value) {
  return attribute_header(name, 5).child(6, value);
}
inline Message ints_attribute(std::string_view name, const Ints& values) {
  return attribute_header(name, 7).integers(8, values);
}
inline Message reference_attribute(std::string_view name, std::string_view target) {
  return Message().text(1, name).text(21, target);
}

inline Message node(std::string_view op_type, const Strings& inputs, const Strings& outputs,
                    const Messages& attributes = {}) {
  return Message().texts(1, inputs).texts(2, outputs).text(4, op_type).children(5, attributes);
}
inline Message in_domain(std::string_view domain, Message node) { return node.text(7, domain); }
inline Message named(std::string_view name, Message node) { return node.text(3, name); }

inline Message fixed_axis(int64_t size) { return Message().integer(1, size); }
inline Message named_axis(std::string_view name) { return Message().text(2, name); }

inline Message unranked_type(DType dtype) {
  return Message().child(1, Message().integer(1, static_cast<int64_t>(dtype)));
}
inline Message tensor_type(DType dtype, const Messages& axes) {
  return Message().child(
      1, Message().integer(1, static_cast<int64_t>(dtype)).child(2, Message().children(1, axes)));
}
inline Message sequence_of(const Message& type) { return Message().child(4, Message().child(1, type)); }
inline Message optional_of(const Message& type) { return Message().child(9, Message().child(1, type)); }

inline Message untyped(std::string_view name) { return Message().text(1, name); }
inline Message typed(std::string_view name, const Message& type) { return untyped(name).child(2, type); }
inline Message floats(std::string_view name, const Ints& shape) {
  Messages axes;
  for (const int64_t size : shape) axes.push_back(fixed_axis(size));
  return typed(name, tensor_type(DType::float32, axes));
}

inline Message opset_import(std::string_view domain, int64_t version) {
  return Message().text(1, domain).integer(2, version);
}

/// A FunctionProto in the domain "local".
inline Message function(std::string_view name, const Strings& inputs, const Strings& outputs,
                        const Messages& nodes, const Messages& defaults = {}) {
  return Message()
      .text(1, name)
      .texts(4, inputs)
      .texts(5, outputs)
      .children(7, nodes)
      .text(10, "local")
      .children(11, defaults);
}

struct Model {
  Message graph() const {
    return Message()
        .children(1, nodes)
        .children(5, initializers)
        .children(11, inputs)
        .children(12, outputs)
        .children(15, sparse_initializers);
  }
  Message file() const {
    return Message()
        .integer(1, 8)
        .child(7, graph())
        .child(8, opset_import("", opset))
        .children(25, functions);
  }

  int64_t opset = 21;
  Messages inputs;
  Messages initializers;
  Messages sparse_initializers;
  Messages nodes;
  Messages outputs = {untyped("y")};
  Messages functions;
};

}  // namespace firecrest::onnx_test
