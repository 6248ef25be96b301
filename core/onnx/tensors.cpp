#include "core/onnx/tensors.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "core/base/error.h"
#include "core/onnx/fields.h"

namespace firecrest::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "Tensors are copied as ONNX stores them.");

struct DataField {
  uint32_t number;
  WireType element_type;
  DTypeSet dtypes;
};

constexpr DataField raw_field = {tensor_field::raw_data, WireType::length_delimited, dtypes::all};

/// Where elements are when they are not in `raw_data`. The first row that has the dtype counts.
constexpr DataField typed_fields[] = {
    {tensor_field::float_data, WireType::fixed32, DType::float32},
    {tensor_field::double_data, WireType::fixed64, DType::float64},
    {tensor_field::int64_data, WireType::varint, DType::int64},
    {tensor_field::uint64_data, WireType::varint, DType::uint32 | DType::uint64},
    {tensor_field::string_data, WireType::length_delimited, DType::string},
    {tensor_field::int32_data, WireType::varint, dtypes::all},
};

void check_size(DType dtype, const Ints& shape, uint64_t stored_bytes) {
  const size_t needed = byte_size(dtype, shape);
  if (stored_bytes == needed) return;
  const bool is_text = dtype == DType::string;
  const size_t unit = is_text ? bytes_of(dtype) : 1;
  fail(ErrorCode::invalid_model,
       {"A ", dtype_name(dtype), " tensor of shape ", to_string(shape), " needs ", needed / unit,
        is_text ? " strings" : " bytes", ", but the model gives ", stored_bytes / unit, "."});
}

/// 0 where the model leaves it out.
uint64_t parse_byte_count(std::string_view text, std::string_view what) {
  if (text.empty()) return 0;
  int64_t value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size() || value < 0) {
    fail(ErrorCode::invalid_model, {"The external data ", what, " \"", text, "\" is not a number of bytes."});
  }
  return value;
}

Constant read_external(const TensorProto& tensor, DType dtype, const ExternalData& files) {
  if (dtype == DType::string) fail(ErrorCode::invalid_model, {"Strings cannot be stored as external data."});
  if (tensor.location.empty()) fail(ErrorCode::invalid_model, {"Its data is external, but has no location."});
  const size_t size = byte_size(dtype, tensor.dims);
  const uint64_t offset = parse_byte_count(tensor.offset, "offset");
  if (const uint64_t length = parse_byte_count(tensor.length, "length"))
    check_size(dtype, tensor.dims, length);

  const auto file = files.find(std::string(tensor.location));
  if (file == files.end() || !file->second) {
    fail(ErrorCode::external_data, {"Its external data file \"", tensor.location, "\" is missing."});
  }
  const uint64_t file_size = file->second->size();
  if (offset > file_size || size > file_size - offset) {
    fail(ErrorCode::external_data,
         {"Its ", size, " bytes at offset ", offset, " lie past the end of \"", tensor.location,
          "\", which has ", file_size, " bytes. That file may be truncated."});
  }
  return Constant(dtype, tensor.dims, file->second, offset);
}

/// The elements within a TensorProto. A repeated field may come in any number of pieces.
class EmbeddedData {
 public:
  EmbeddedData(const TensorProto& tensor, DType dtype, const Outline& outline)
      : tensor_(tensor), dtype_(dtype), outline_(outline), field_(choose_field()) {}

  Constant read(StringTable& strings) const {
    // Measured first, so that a shape that lies allocates nothing.
    uint64_t size = 0;
    const Outline::Omission* omission = nullptr;
    for (Fields field(tensor_.encoded); field.next();) {
      if (field.number() != field_.number) continue;
      const std::string_view piece = field.elements(field_.element_type);
      omission = outline_.omission_at(piece);
      size += omission ? omission->length : decoded_size(piece);
    }
    check_size(dtype_, tensor_.dims, size);
    if (omission && omission->length == size) {
      return Constant(dtype_, tensor_.dims, outline_.source, omission->offset);
    }

    Tensor decoded(dtype_, tensor_.dims);
    std::span<std::byte> rest = decoded.view().bytes();
    for (Fields field(tensor_.encoded); field.next();) {
      if (field.number() != field_.number) continue;
      rest = rest.subspan(decode(field.elements(field_.element_type), rest, strings));
    }
    normalize_bools(decoded.view());
    return Constant(std::move(decoded));
  }

 private:
  DataField choose_field() const {
    const std::string_view raw = find_bytes(tensor_.encoded, tensor_field::raw_data);
    const bool has_raw = !raw.empty() || (raw.data() != nullptr && outline_.omission_at(raw) != nullptr);
    if (has_raw && dtype_ != DType::string) return raw_field;
    return *std::ranges::find_if(typed_fields,
                                 [&](const DataField& row) { return row.dtypes.contains(dtype_); });
  }

  /// For the packed dtypes, one varint holds a whole byte of elements.
  size_t bytes_per_varint() const { return std::max<size_t>(bytes_of(dtype_), 1); }

  uint64_t decoded_size(std::string_view piece) const {
    if (dtype_ == DType::string) return bytes_of(dtype_);
    if (field_.element_type != WireType::varint) return piece.size();
    const uint64_t count = std::ranges::count_if(piece, [](char byte) { return (byte & 0x80) == 0; });
    return count * bytes_per_varint();
  }

  /// Gives the number of bytes written.
  size_t decode(std::string_view piece, std::span<std::byte> into, StringTable& strings) const {
    if (const Outline::Omission* omission = outline_.omission_at(piece)) {
      outline_.source->read(omission->offset, into.first(omission->length));
      return omission->length;
    }
    if (dtype_ == DType::string) {
      const uint32_t handle = strings.intern(piece);
      std::memcpy(into.data(), &handle, sizeof handle);
      return sizeof handle;
    }
    if (field_.element_type != WireType::varint) {
      std::ranges::copy(std::as_bytes(std::span(piece)), into.begin());
      return piece.size();
    }
    const size_t width = bytes_per_varint();
    size_t written = 0;
    for (; !piece.empty(); written += width) {
      uint64_t value = take_varint(piece);
      if (dtype_ == DType::boolean) value = value != 0;
      std::memcpy(&into[written], &value, width);
    }
    return written;
  }

  const TensorProto& tensor_;
  DType dtype_;
  const Outline& outline_;
  DataField field_;
};

/// `indices` is a list of row-major positions, or a matrix with a row of coordinates for each value.
Ints flat_positions(const Tensor& indices, int64_t value_count, const Ints& shape) {
  const Ints limits = indices.shape().size() == 1 ? Ints{element_count(shape)} : shape;
  const bool fits =
      indices.shape() == Ints{value_count} || indices.shape() == Ints{value_count, std::ssize(shape)};
  if (indices.dtype() != DType::int64 || !fits) {
    fail(ErrorCode::invalid_model,
         {"The sparse tensor has ", value_count, " values, but ", dtype_name(indices.dtype()),
          " indices of shape ", to_string(indices.shape()), "."});
  }
  Ints positions(value_count);
  const int64_t* index = indices.elements<int64_t>().data();
  for (int64_t& position : positions) {
    for (const int64_t limit : limits) {
      if (*index < 0 || *index >= limit) {
        fail(ErrorCode::invalid_model,
             {"The sparse index ", *index, " lies outside the shape ", to_string(shape), "."});
      }
      position = position * limit + *index++;
    }
  }
  return positions;
}

}  // namespace

Constant TensorReader::read(const TensorProto& tensor) const {
  const DType dtype = dtype_numbered(tensor.data_type);
  if (tensor.is_external) return read_external(tensor, dtype, external_data);
  return EmbeddedData(tensor, dtype, outline).read(strings);
}

Constant TensorReader::read_sparse(const TensorProto& values, const TensorProto& indices,
                                   const Ints& shape) const {
  const Constant stored = read(values);
  if (dtypes::packed.contains(stored.dtype())) {
    fail(ErrorCode::unsupported_model,
         {"Sparse ", dtype_name(stored.dtype()), " tensors are not supported."});
  }
  byte_size(stored.dtype(), shape);  // Refuses an impossible shape before positions are computed from it.
  Ints positions = flat_positions(read(indices).load(), stored.count(), shape);
  return Constant(stored.dtype(), shape,
                  [stored, positions = std::move(positions)](const TensorView& into) {
                    const Tensor loaded = stored.load();
                    const size_t width = bytes_of(into.dtype);
                    const std::span<std::byte> dense = into.bytes();
                    std::ranges::fill(dense, std::byte{0});
                    const std::byte* value = loaded.view().bytes().data();
                    for (const int64_t position : positions) {
                      std::memcpy(&dense[position * width], value, width);
                      value += width;
                    }
                  },
                  {stored});
}

}  // namespace firecrest::onnx
