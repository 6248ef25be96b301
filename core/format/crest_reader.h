#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/format/crest_layout.h"
#include "core/onnx/import.h"

namespace firecrest::crest {

/// Nothing unless the source starts like a .crest file. It reads no more than the header, and throws where
/// that is cut short, makes no sense or is of a newer format.
std::optional<Header> read_header(const ByteSource& source);

/// Told that a range of a file, counted from 0 for the main one, will never be read again.
using OnSpent = std::function<void(uint64_t file, uint64_t offset, uint64_t size)>;

/// The index of a .crest file, verified.
class Index {
 public:
  Index(const Header& header, std::shared_ptr<const ByteSource> main_file);

  const Header& header() const { return header_; }
  /// A ModelProto.
  std::string_view graph() const {
    return std::string_view(bytes_).substr(header_.graph_offset(), header_.graph_size);
  }
  std::vector<std::string> part_names() const;

  /// Each tensor as a source of its own, by the location that the graph gives it. They verify and decode what
  /// they read. Throws for a part that is missing, or is all there and is not the right one.
  ExternalData tensors(const ExternalData& parts, const OnSpent& on_spent) const;

 private:
  Header header_;
  std::shared_ptr<const ByteSource> main_file_;
  std::string bytes_;
};

}  // namespace firecrest::crest
