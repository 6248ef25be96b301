#pragma once

#include <cstdint>
#include <protozero/types.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace firecrest::fuzz {

/// The messages of onnx.proto that are told apart.
enum class Kind : uint8_t {
  no_message,
  model,
  opset,
  function,
  graph,
  node,
  attribute,
  tensor,
  sparse_tensor,
  entry,
  value_info,
  type,
  tensor_type,
  container_type,
  map_type,
  shape,
  dimension,
};

/// A protobuf field that can be edited, with those inside it. Packed integers are a field each.
struct Field {
  static Field integer(uint32_t tag, int64_t value);
  static Field real(uint32_t tag, float value);
  static Field text(uint32_t tag, std::string_view value);
  static Field message(uint32_t tag, Kind kind, std::vector<Field> fields);

  /// The pointers last until `fields` changes.
  std::vector<Field*> all(uint32_t wanted);
  Field* first(uint32_t wanted);
  /// This and everything inside it.
  std::vector<Field*> descendants();
  std::vector<Field*> descendants(Kind wanted);
  void erase(uint32_t unwanted);

  uint32_t tag = 0;
  protozero::pbf_wire_type wire = protozero::pbf_wire_type::length_delimited;
  Kind kind = Kind::no_message;
  uint64_t number = 0;
  std::string bytes;
  std::vector<Field> fields;
};

/// What is not protobuf stays as `bytes`.
Field parse_model(std::string_view bytes);
std::string encode(const Field& message);

}  // namespace firecrest::fuzz
