#include "tests/fuzz/proto_tree.h"

#include <algorithm>
#include <bit>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "core/onnx/fields.h"
#include "core/onnx/schema.h"

namespace firecrest::fuzz {
namespace {

using namespace onnx;
using Wire = protozero::pbf_wire_type;

struct Nesting {
  Kind outer;
  uint32_t tag;
  Kind inner;
};
constexpr Nesting nestings[] = {
    {Kind::model, model_field::graph, Kind::graph},
    {Kind::model, model_field::opset_import, Kind::opset},
    {Kind::model, model_field::functions, Kind::function},
    {Kind::function, function_field::node, Kind::node},
    {Kind::function, function_field::opset_import, Kind::opset},
    {Kind::function, function_field::attribute_proto, Kind::attribute},
    {Kind::graph, graph_field::node, Kind::node},
    {Kind::graph, graph_field::initializer, Kind::tensor},
    {Kind::graph, graph_field::input, Kind::value_info},
    {Kind::graph, graph_field::output, Kind::value_info},
    {Kind::graph, graph_field::sparse_initializer, Kind::sparse_tensor},
    {Kind::node, node_field::attribute, Kind::attribute},
    {Kind::attribute, attribute_field::t, Kind::tensor},
    {Kind::attribute, attribute_field::g, Kind::graph},
    {Kind::attribute, attribute_field::tp, Kind::type},
    {Kind::attribute, attribute_field::sparse_tensor, Kind::sparse_tensor},
    {Kind::tensor, tensor_field::external_data, Kind::entry},
    {Kind::sparse_tensor, sparse_tensor_field::values, Kind::tensor},
    {Kind::sparse_tensor, sparse_tensor_field::indices, Kind::tensor},
    {Kind::value_info, value_info_field::type, Kind::type},
    {Kind::type, type_field::tensor_type, Kind::tensor_type},
    {Kind::type, type_field::sequence_type, Kind::container_type},
    {Kind::type, type_field::optional_type, Kind::container_type},
    {Kind::type, type_field::map_type, Kind::map_type},
    {Kind::container_type, tensor_type_field::elem_type, Kind::type},
    {Kind::map_type, map_type_field::value_type, Kind::type},
    {Kind::tensor_type, tensor_type_field::shape, Kind::shape},
    {Kind::shape, shape_field::dim, Kind::dimension},
};

Kind kind_within(Kind outer, uint32_t tag) {
  const Nesting* found = std::ranges::find_if(
      nestings, [&](const Nesting& nesting) { return nesting.outer == outer && nesting.tag == tag; });
  return found == std::end(nestings) ? Kind::no_message : found->inner;
}

bool holds_integers(Kind outer, uint32_t tag) {
  return (outer == Kind::attribute && tag == attribute_field::ints) ||
         (outer == Kind::tensor && (tag == tensor_field::dims || tag == tensor_field::int64_data));
}

Field parse(uint32_t tag, Kind kind, std::string_view bytes);

std::vector<Field> parse_fields(Kind kind, std::string_view bytes) {
  // In WebAssembly, protozero alone lets a length of 2 GiB or more pass.
  for (Fields checked(bytes); checked.next();) {
  }
  std::vector<Field> fields;
  for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    const uint32_t tag = reader.tag();
    const Wire wire = reader.wire_type();
    if (wire != Wire::length_delimited) {
      const uint64_t number = wire == Wire::varint    ? reader.get_uint64()
                              : wire == Wire::fixed32 ? reader.get_fixed32()
                                                      : reader.get_fixed64();
      fields.push_back({.tag = tag, .wire = wire, .number = number});
    } else if (holds_integers(kind, tag)) {
      for (const int64_t value : reader.get_packed_int64()) fields.push_back(Field::integer(tag, value));
    } else {
      fields.push_back(parse(tag, kind_within(kind, tag), reader.get_string()));
    }
  }
  return fields;
}

Field parse(uint32_t tag, Kind kind, std::string_view bytes) {
  try {
    return kind == Kind::no_message ? Field::text(tag, bytes)
                                    : Field::message(tag, kind, parse_fields(kind, bytes));
  } catch (const std::exception&) {
    return Field::text(tag, bytes);
  }
}

}  // namespace

Field Field::integer(uint32_t tag, int64_t value) {
  return {.tag = tag, .wire = Wire::varint, .number = static_cast<uint64_t>(value)};
}

Field Field::real(uint32_t tag, float value) {
  return {.tag = tag, .wire = Wire::fixed32, .number = std::bit_cast<uint32_t>(value)};
}

Field Field::text(uint32_t tag, std::string_view value) { return {.tag = tag, .bytes = std::string(value)}; }

Field Field::message(uint32_t tag, Kind kind, std::vector<Field> fields) {
  return {.tag = tag, .kind = kind, .fields = std::move(fields)};
}

std::vector<Field*> Field::all(uint32_t wanted) {
  std::vector<Field*> found;
  for (Field& field : fields) {
    if (field.tag == wanted) found.push_back(&field);
  }
  return found;
}

Field* Field::first(uint32_t wanted) {
  const auto found = std::ranges::find(fields, wanted, &Field::tag);
  return found == fields.end() ? nullptr : &*found;
}

std::vector<Field*> Field::descendants() {
  std::vector<Field*> found = {this};
  for (size_t index = 0; index < found.size(); ++index) {
    for (Field& field : found[index]->fields) found.push_back(&field);
  }
  return found;
}

std::vector<Field*> Field::descendants(Kind wanted) {
  std::vector<Field*> found = descendants();
  std::erase_if(found, [&](const Field* field) { return field->kind != wanted; });
  return found;
}

void Field::erase(uint32_t unwanted) {
  std::erase_if(fields, [&](const Field& field) { return field.tag == unwanted; });
}

Field parse_model(std::string_view bytes) { return parse(1, Kind::model, bytes); }

std::string encode(const Field& message) {
  std::string bytes = message.bytes;
  protozero::pbf_writer writer(bytes);
  for (const Field& field : message.fields) {
    if (field.wire == Wire::varint) writer.add_uint64(field.tag, field.number);
    if (field.wire == Wire::fixed32) writer.add_fixed32(field.tag, static_cast<uint32_t>(field.number));
    if (field.wire == Wire::fixed64) writer.add_fixed64(field.tag, field.number);
    if (field.wire == Wire::length_delimited) writer.add_string(field.tag, encode(field));
  }
  return bytes;
}

}  // namespace firecrest::fuzz
