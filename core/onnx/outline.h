#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/byte_source.h"

namespace firecrest::onnx {

/// Fields up to this size are copied whole, which costs less than a read of their own later on.
inline constexpr uint64_t largest_resident_field = 4096;

/// Graphs within graphs, and calls within functions. It bounds every recursion of the importer.
inline constexpr int max_nesting = 32;

/// An ONNX file without its weights: a ModelProto in which each large run of tensor bytes is left empty,
/// and a note of where in the file each run lies.
struct Outline {
  struct Omission {
    /// Where in `bytes` the emptied payload starts. Notes are kept apart so that no file can forge one.
    size_t position;
    uint64_t offset;
    uint64_t length;
  };

  /// Fills `bytes` and `omissions` from `source`.
  void read();
  /// Null unless `payload`, a view into `bytes`, was emptied.
  const Omission* omission_at(std::string_view payload) const;

  std::shared_ptr<const ByteSource> source;
  std::string bytes;
  /// By position.
  std::vector<Omission> omissions;
};

}  // namespace firecrest::onnx
