#include "core/onnx/value_types.h"

#include "core/base/error.h"
#include "core/base/tensor.h"
#include "core/onnx/fields.h"
#include "core/onnx/schema.h"

namespace firecrest::onnx {
namespace {

Dim parse_dimension(std::string_view bytes) {
  int64_t size = -1;
  std::string_view name;
  for (Fields field(bytes); field.next();) {
    if (field.number() == dimension_field::dim_value) size = field.integer();
    if (field.number() == dimension_field::dim_param) name = field.bytes();
  }
  // Several exporters write -1 for a size that varies.
  if (size < -1) fail(ErrorCode::invalid_model, {"Its shape has the negative size ", size, "."});
  return size >= 0 ? Dim(size) : Dim::symbol(name.empty() ? "?" : name);
}

Dims parse_shape(std::string_view bytes, DType dtype) {
  Dims shape;
  Ints smallest;
  for (Fields field(bytes); field.next();) {
    if (field.number() != shape_field::dim) continue;
    const Dim dim = shape.emplace_back(parse_dimension(field.bytes()));
    smallest.push_back(dim.is_static() ? dim.value() : 1);
  }
  byte_size(dtype, smallest);  // Refuses a shape that no run could feed.
  return shape;
}

/// If `type` is this container, moves on to the type of its contents.
bool unwrap(std::string_view& type, uint32_t container) {
  const std::string_view found = find_bytes(type, container);
  if (found.data() == nullptr) return false;
  type = find_bytes(found, tensor_type_field::elem_type);
  return true;
}

/// If `type` is a map, moves on to the type of its values, and gives the dtype of its keys.
DType unwrap_map(std::string_view& type) {
  const std::string_view map = find_bytes(type, type_field::map_type);
  if (map.data() == nullptr) return DType::undefined;
  int64_t number = 0;
  for (Fields field(map); field.next();) {
    if (field.number() == map_type_field::key_type) number = field.integer();
  }
  const DType keys = dtype_numbered(number);
  if (keys != DType::int64 && keys != DType::string)
    fail(ErrorCode::unsupported_model, {"Its keys are ", dtype_name(keys), "; expected int64 or string."});
  type = find_bytes(map, map_type_field::value_type);
  return keys;
}

}  // namespace

ValueType parse_value_type(std::string_view bytes) {
  if (bytes.empty()) fail(ErrorCode::invalid_model, {"It has no type."});
  ValueType type;
  type.is_optional = unwrap(bytes, type_field::optional_type);
  type.is_sequence = unwrap(bytes, type_field::sequence_type);
  type.key_dtype = unwrap_map(bytes);
  const std::string_view tensor = find_bytes(bytes, type_field::tensor_type);
  if (tensor.data() == nullptr) {
    fail(ErrorCode::unsupported_model,
         {"Its type is not supported: only tensors, maps, sequences of those, and optionals are."});
  }
  int64_t element_type = 0;
  std::optional<std::string_view> shape;
  for (Fields field(tensor); field.next();) {
    if (field.number() == tensor_type_field::elem_type) element_type = field.integer();
    if (field.number() == tensor_type_field::shape) shape = field.bytes();
  }
  type.dtype = dtype_numbered(element_type);
  if (!type.has_keys()) {
    if (shape) type.shape = parse_shape(*shape, type.dtype);
  } else if (!(DType::float32 | DType::float64 | DType::int64 | DType::string).contains(type.dtype)) {
    fail(ErrorCode::unsupported_model,
         {"It is a ", type.to_string(), "; a map's values must be float32, float64, int64 or string."});
  }
  return type;
}

ValueType declared_type(const ValueInfoProto& value) {
  try {
    return parse_value_type(value.type);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace firecrest::onnx
