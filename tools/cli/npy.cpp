#include "tools/cli/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "tools/cli/cast_tensor.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

using NumberCode = std::pair<std::string_view, DType>;
constexpr NumberCode numbers[] = {{"b1", DType::boolean}, {"i1", DType::int8},    {"i2", DType::int16},
                                  {"i4", DType::int32},   {"i8", DType::int64},   {"u1", DType::uint8},
                                  {"u2", DType::uint16},  {"u4", DType::uint32},  {"u8", DType::uint64},
                                  {"f2", DType::float16}, {"f4", DType::float32}, {"f8", DType::float64}};

[[noreturn]] void refuse(std::initializer_list<Text> cause) { fail(ErrorCode::invalid_input, cause); }

std::string read_bytes(const ByteSource& source, uint64_t offset, uint64_t size) {
  if (offset + size > source.size())
    refuse({"It is truncated: it has ", source.size(), " bytes, and needs ", offset + size, "."});
  std::string bytes(size, '\0');
  source.read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

/// A dictionary in Python's notation, such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
struct Header {
  explicit Header(std::string_view text) : rest_(text) {
    expect("{");
    int keys = 0;
    for (; !take("}"); take(","), ++keys) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        if (take("[")) refuse({"It holds a structured array. Save one field of it."});
        descr = quoted();
      } else if (key == "shape") {
        read_shape();
      } else if (key == "fortran_order") {
        is_fortran_order = take("True");
        if (!is_fortran_order) expect("False");
      } else {
        refuse_as_malformed();
      }
    }
    if (keys != 3) refuse_as_malformed();
  }

  std::string descr;
  bool is_fortran_order = false;
  Ints shape;

 private:
  [[noreturn]] static void refuse_as_malformed() { refuse({"Its .npy header is malformed."}); }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse_as_malformed();
  }

  std::string_view quoted() {
    const std::string_view quote = take("'") ? "'" : (expect("\""), "\"");
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void read_shape() {
    for (expect("("); !take(")"); take(",")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), shape.emplace_back());
      if (error != std::errc()) refuse_as_malformed();
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2's long integers.
    }
  }

  std::string_view rest_;
};

/// What a `descr` such as "<f4" or "<U10" says.
struct ItemType {
  explicit ItemType(const std::string& descr) : is_big_endian(descr.starts_with('>')) {
    const std::string_view code =
        std::string_view(descr).substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
    if (const auto* number = std::ranges::find(numbers, code, &NumberCode::first);
        number != std::end(numbers)) {
      dtype = number->second;
      unit_bytes = bytes_of(dtype);
      return;
    }
    if (code.starts_with('O'))
      refuse({"It holds pickled Python objects. Save an array of numbers or of str."});
    const char* end = code.data() + code.size();
    const bool is_text = (code.starts_with('U') || code.starts_with('S')) &&
                         std::from_chars(code.data() + 1, end, units) == std::from_chars_result{end, {}};
    if (!is_text)
      refuse({"Its dtype \"", descr, "\" is none of bool, integers, float16 to float64, or text."});
    unit_bytes = code.starts_with('U') ? 4 : 1;
  }

  DType dtype = DType::string;
  bool is_big_endian;
  /// An item is one number, or the characters of a text.
  size_t unit_bytes = 0;
  uint32_t units = 1;
};

uint32_t intern_text(std::string_view item, size_t unit_bytes, StringTable& strings) {
  std::string text(item);
  if (unit_bytes == sizeof(char32_t)) {
    std::u32string characters(item.size() / unit_bytes, 0);
    std::memcpy(characters.data(), item.data(), item.size());
    const auto is_invalid = [](char32_t code) {
      return code > 0x10ffff || (code >= 0xd800 && code < 0xe000);
    };
    if (std::ranges::any_of(characters, is_invalid)) refuse({"It holds text that is not Unicode."});
    text = to_utf8(characters);
  } else if (to_utf8(to_utf32(text)) != text) {
    refuse({"It holds bytes that are not UTF-8. Decode them, and save an array of str."});
  }
  // NumPy pads texts with zeros.
  text.resize(text.find_last_not_of('\0') + 1);
  return strings.intern(text);
}

/// Where the element at this row-major position lies in Fortran's order.
size_t fortran_position(size_t position, IntSpan shape) {
  size_t found = 0;
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    found = found * shape[axis] + position % shape[axis];
  return found;
}

Tensor read_items(const ByteSource& source, uint64_t offset, const Header& header, StringTable& strings) {
  const ItemType type(header.descr);
  byte_size(type.dtype, header.shape);  // Refuses an impossible shape before it is multiplied out.
  const uint64_t count = element_count(header.shape);
  const uint64_t item_bytes = uint64_t{type.units} * type.unit_bytes;
  if (count * item_bytes > max_tensor_bytes) refuse({"It is larger than a tensor can be."});
  std::string bytes = read_bytes(source, offset, count * item_bytes);
  for (char* unit = bytes.data(); type.is_big_endian && unit != bytes.data() + bytes.size();
       unit += type.unit_bytes)
    std::reverse(unit, unit + type.unit_bytes);

  Tensor tensor(type.dtype, header.shape);
  void* elements = tensor.view().data;
  for (size_t index = 0; index < count; ++index) {
    const size_t position = header.is_fortran_order ? fortran_position(index, header.shape) : index;
    const std::string_view item = std::string_view(bytes).substr(position * item_bytes, item_bytes);
    if (type.dtype == DType::string) {
      static_cast<uint32_t*>(elements)[index] = intern_text(item, type.unit_bytes, strings);
    } else if (type.dtype == DType::boolean) {
      static_cast<uint8_t*>(elements)[index] = item[0] != 0;
    } else {
      std::ranges::copy(item, static_cast<char*>(elements) + index * item_bytes);
    }
  }
  return tensor;
}

void write_array(const std::string& descr, IntSpan shape, std::span<const std::byte> items, ByteSink& sink) {
  const std::string sizes = join(shape, ", ", [](int64_t size) { return size; });
  std::string header = concat({"{'descr': '", descr, "', 'fortran_order': False, 'shape': (", sizes,
                               shape.size() == 1 ? "," : "", "), }"});
  // The format asks for the items to start at a multiple of 64 bytes.
  const size_t preamble_bytes = magic.size() + 4;
  header.append(63 - (preamble_bytes + header.size()) % 64, ' ') += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size() & 0xff),
                                          static_cast<char>(header.size() >> 8)};
  const std::string start = concat({magic, version_and_length, header});
  sink.write(std::as_bytes(std::span(start)));
  sink.write(items);
}

void write_texts(const Tensor& tensor, const StringTable& strings, ByteSink& sink) {
  std::vector<std::u32string> texts;
  size_t width = 1;
  for (const uint32_t handle : tensor.elements<uint32_t>())
    width = std::max(width, texts.emplace_back(to_utf32(strings.text(handle))).size());
  std::u32string items;
  for (const std::u32string& text : texts) items.append(text).append(width - text.size(), 0);
  write_array(concat({"<U", width}), tensor.shape(), std::as_bytes(std::span(items)), sink);
}

DType numpy_dtype(DType dtype) {
  if (std::ranges::find(numbers, dtype, &NumberCode::second) != std::end(numbers)) return dtype;
  if (inexact_dtypes.contains(dtype)) return DType::float32;
  return dtype == DType::uint4 || dtype == DType::uint2 ? DType::uint8 : DType::int8;
}

}  // namespace

void write_npy(const Tensor& tensor, const StringTable& strings, ByteSink& sink) {
  if (tensor.dtype() == DType::string) return write_texts(tensor, strings, sink);
  const Tensor stored = cast_tensor(tensor, numpy_dtype(tensor.dtype()));
  const std::string_view code = std::ranges::find(numbers, stored.dtype(), &NumberCode::second)->first;
  write_array(concat({bytes_of(stored.dtype()) == 1 ? "|" : "<", code}), stored.shape(),
              stored.view().bytes(), sink);
}

Tensor read_npy(const ByteSource& source, StringTable& strings) {
  const std::string start = read_bytes(source, 0, std::min<uint64_t>(source.size(), magic.size()));
  if (start.starts_with("PK")) refuse({"It is a zip archive, such as .npz. Save one array with numpy.save."});
  if (start != magic) refuse({"It is not a .npy file."});
  const int version = static_cast<uint8_t>(read_bytes(source, magic.size(), 2)[0]);
  if (version < 1 || version > 3) refuse({"It has version ", version, " of .npy; 1 to 3 are known."});

  const std::string length = read_bytes(source, magic.size() + 2, version == 1 ? 2 : 4);
  uint32_t header_bytes = 0;
  std::memcpy(&header_bytes, length.data(), length.size());
  const uint64_t header_offset = magic.size() + 2 + length.size();
  const Header header(read_bytes(source, header_offset, header_bytes));
  return read_items(source, header_offset + header_bytes, header, strings);
}

}  // namespace firecrest::cli
