#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/byte_source.h"
#include "core/graph/graph.h"

namespace firecrest {

/// The newest opset of the default domain whose meaning is known.
inline constexpr int64_t newest_opset = 26;

/// The files of external data, by the location that the model gives.
using ExternalData = std::map<std::string, std::shared_ptr<const ByteSource>>;

/// An ONNX file, read in two stages so that the caller can fetch external data between them.
class OnnxFile {
 public:
  /// Reads all but the large tensors. Throws where the bytes are no ONNX model, saying what they are, and
  /// where the model has unsupported operators, listing them all.
  explicit OnnxFile(std::shared_ptr<const ByteSource> source);
  ~OnnxFile();

  /// Each once, as the model spells them. They are untrusted: the caller decides which may be opened.
  std::vector<std::string> external_locations() const;
  /// The nodes in the file.
  size_t operator_count() const;

  /// Upgrades old opsets. Large tensors become lazy constants that read from the sources.
  Graph import(const ExternalData& external_data = {}) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace firecrest
