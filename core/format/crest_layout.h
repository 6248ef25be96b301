#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/error.h"

// The fixed-size records of a .crest file, which docs/format.md describes. Files depend on every number here.

namespace firecrest::crest {

static_assert(std::endian::native == std::endian::little, "Records are copied as they are stored.");

using Magic = std::array<char, 8>;
inline constexpr Magic magic = {'\x89', 'C', 'R', 'E', 'S', 'T', '\r', '\n'};
inline constexpr Magic part_magic = {'\x89', 'C', 'P', 'A', 'R', 'T', '\r', '\n'};

inline constexpr uint64_t format_version = 1;
inline constexpr uint64_t alignment = 64;
/// It bounds what a short header can make a loader fetch.
inline constexpr uint64_t most_files = 1 << 16;

constexpr uint64_t aligned(uint64_t offset) { return (offset + alignment - 1) / alignment * alignment; }

enum class Encoding : uint64_t { exact = 0, float32_as_float16 = 1 };

struct TensorRecord {
  /// In the stream: the main file, followed by what comes after each part's header.
  uint64_t offset;
  uint64_t size;
  uint64_t checksum;
  Encoding encoding;
};
static_assert(sizeof(TensorRecord) == 32);

struct PartHeader {
  Magic magic;
  /// The main file's, which ties the two together.
  uint64_t checksum;
  /// The main file is part 1.
  uint64_t number;
  std::array<uint64_t, 5> zeros;
};
static_assert(sizeof(PartHeader) == alignment);

/// It starts the index, which goes on with the tensor records, the graph, and the stem of the parts' names.
struct Header {
  static constexpr uint32_t optimized_flag = 1;

  Magic magic;
  uint64_t version;
  /// Of the rest of the index.
  uint64_t checksum;
  uint32_t flags;
  uint32_t stem_size;
  uint64_t graph_size;
  uint64_t tensor_count;
  uint64_t stream_size;
  /// Of each file but the last.
  uint64_t file_size;

  uint64_t graph_offset() const { return sizeof(Header) + tensor_count * sizeof(TensorRecord); }
  uint64_t index_size() const { return graph_offset() + graph_size + stem_size; }

  /// Files count from 0 here. The file that holds an offset of the stream.
  uint64_t file_at(uint64_t offset) const {
    return offset < file_size ? 0 : 1 + (offset - file_size) / (file_size - sizeof(PartHeader));
  }
  uint64_t file_count() const { return file_at(stream_size - 1) + 1; }
  /// Added to an offset in a file, it gives the offset in the stream.
  uint64_t shift_of(uint64_t file) const { return file * (file_size - sizeof(PartHeader)); }
  uint64_t size_of(uint64_t file) const { return std::min(file_size, stream_size - shift_of(file)); }
};
static_assert(sizeof(Header) == alignment);

inline constexpr size_t checksummed_from = offsetof(Header, flags);

inline std::string part_name(std::string_view stem, uint64_t file) {
  return concat({stem, ".part", file + 1});
}

}  // namespace firecrest::crest
