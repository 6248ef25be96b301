#include "core/onnx/outline.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/onnx/fields.h"
#include "core/onnx/schema.h"

namespace firecrest::onnx {
namespace {

enum class Content : uint8_t { model, function, graph, node, attribute, tensor, weights, other };

struct Route {
  Content parent;
  uint32_t field;
  Content child;
};

/// Every way from the model down to a tensor's little-endian elements.
constexpr Route routes[] = {
    {Content::model, model_field::graph, Content::graph},
    {Content::model, model_field::functions, Content::function},
    {Content::function, function_field::node, Content::node},
    {Content::graph, graph_field::initializer, Content::tensor},
    {Content::graph, graph_field::node, Content::node},
    {Content::node, node_field::attribute, Content::attribute},
    {Content::attribute, attribute_field::t, Content::tensor},
    {Content::attribute, attribute_field::g, Content::graph},
    {Content::tensor, tensor_field::raw_data, Content::weights},
    {Content::tensor, tensor_field::float_data, Content::weights},
    {Content::tensor, tensor_field::double_data, Content::weights},
};

Content content_of(Content parent, uint64_t field) {
  for (const Route& route : routes) {
    if (route.parent == parent && route.field == field) return route.child;
  }
  return Content::other;
}

/// A buffered view of a source that is read from front to back. It grows while reads follow one another,
/// and shrinks again after a jump, since what follows a weight's header is most likely another weight.
class Window {
 public:
  explicit Window(const ByteSource& source) : source_(source), file_size_(source.size()) {}

  /// `length` bytes, or as many as the file still has.
  std::string_view view(uint64_t offset, size_t length) {
    length = std::min<uint64_t>(length, file_size_ - offset);
    if (offset < start_ || offset + length > start_ + bytes_.size()) {
      const bool follows = offset <= start_ + bytes_.size();
      const size_t wanted = follows ? std::clamp(2 * bytes_.size(), smallest, largest) : smallest;
      bytes_.resize(std::min<uint64_t>(std::max(wanted, length), file_size_ - offset));
      start_ = offset;
      source_.read(offset, std::as_writable_bytes(std::span(bytes_)));
    }
    return std::string_view(bytes_).substr(offset - start_, length);
  }

  static constexpr size_t smallest = size_t{4} << 10;
  static constexpr size_t largest = size_t{256} << 10;

 private:
  const ByteSource& source_;
  uint64_t file_size_;
  uint64_t start_ = 0;
  std::string bytes_;
};

struct FieldHeader {
  uint64_t number;
  /// Offsets in the file: past the key, past the length if there is one, and past the whole field.
  uint64_t key_end;
  uint64_t payload;
  uint64_t end;
};

class Outliner {
 public:
  explicit Outliner(Outline& outline) : outline_(outline), window_(*outline.source) {}

  void copy_message(Content content, uint64_t position, uint64_t end, int depth) {
    // A subgraph lies three messages below its parent.
    if (depth > 3 * (max_nesting + 2)) fail_malformed();
    while (position < end) {
      const FieldHeader field = read_header(position, end, content == Content::model);
      const bool is_large = field.end - field.payload > largest_resident_field;
      const Content child = is_large ? content_of(content, field.number) : Content::other;
      if (child != Content::other) {
        copy(position, field.key_end);
        copy_without_weights(child, field, depth);
      } else if (!is_large || content != Content::model) {
        // The model's other large fields are documentation and metadata, which nothing reads.
        copy(position, field.end);
      }
      position = field.end;
    }
  }

 private:
  static constexpr size_t longest_varint = 10;
  /// A nested length is known only afterwards, so it is written as a varint of fixed width.
  static constexpr size_t length_width = 5;

  FieldHeader read_header(uint64_t position, uint64_t end, bool is_top_level) {
    // Zeros end any varint, so a header that the file cuts short shows as one that passes `end`.
    char padded[2 * longest_varint] = {};
    window_.view(position, sizeof padded).copy(padded, sizeof padded);
    std::string_view rest(padded, sizeof padded);
    const auto reached = [&] { return position + sizeof padded - rest.size(); };

    const uint64_t key = take_varint(rest);
    const uint64_t key_end = reached();
    const auto wire_type = static_cast<WireType>(key & 7);
    uint64_t length = 0;
    if (wire_type == WireType::varint) {
      take_varint(rest);
    } else if (wire_type == WireType::length_delimited) {
      length = take_varint(rest);
    } else if (wire_type == WireType::fixed32 || wire_type == WireType::fixed64) {
      length = wire_type == WireType::fixed32 ? 4 : 8;
    } else {
      fail_malformed();
    }
    const uint64_t number = key >> 3;
    if (number == 0) fail_malformed();
    if (reached() > end || length > end - reached()) {
      if (is_top_level && starts_like_a_model()) {
        fail(ErrorCode::invalid_model, {"The file is truncated: it ends after ", end,
                                        " bytes, in the middle of the model. Download or copy it again."});
      }
      fail_malformed();
    }
    return {number, key_end, reached(), reached() + length};
  }

  /// Writers put `ir_version` first.
  bool starts_like_a_model() { return window_.view(0, 1)[0] == model_field::ir_version << 3; }

  void copy_without_weights(Content content, const FieldHeader& field, int depth) {
    std::string& bytes = outline_.bytes;
    bytes.append(length_width, '\0');
    const size_t start = bytes.size();
    if (content == Content::weights) {
      outline_.omissions.push_back({start, field.payload, field.end - field.payload});
    } else {
      copy_message(content, field.payload, field.end, depth + 1);
    }
    uint64_t length = bytes.size() - start;
    for (size_t left = length_width; left > 0; --left, length >>= 7) {
      bytes[start - left] = static_cast<char>((length & 0x7f) | (left > 1 ? 0x80 : 0));
    }
  }

  void copy(uint64_t position, uint64_t end) {
    if (outline_.bytes.size() + (end - position) > max_tensor_bytes) {
      fail(ErrorCode::out_of_memory, {"The model's graph, without its weights, is past the limit of 2 GiB."});
    }
    while (position < end) {
      const std::string_view piece =
          window_.view(position, std::min<uint64_t>(end - position, Window::largest));
      outline_.bytes += piece;
      position += piece.size();
    }
  }

  Outline& outline_;
  Window window_;
};

}  // namespace

const Outline::Omission* Outline::omission_at(std::string_view payload) const {
  if (!payload.empty()) return nullptr;
  const size_t position = payload.data() - bytes.data();
  const auto found = std::ranges::lower_bound(omissions, position, {}, &Omission::position);
  return found != omissions.end() && found->position == position ? &*found : nullptr;
}

void Outline::read() { Outliner(*this).copy_message(Content::model, 0, source->size(), 0); }

}  // namespace firecrest::onnx
