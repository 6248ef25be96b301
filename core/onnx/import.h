#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/byte_source.h"
#include "core/graph/graph.h"

namespace firecrest {

/// The files of external data, by the location that the model gives.
using ExternalData = std::map<std::string, std::shared_ptr<const ByteSource>>;

/// An ONNX file, read in two stages so that the caller can fetch external data between them.
class OnnxFile {
 public:
  /// Reads all but the large tensors. Throws where the bytes are no ONNX model, saying what they are.
  explicit OnnxFile(std::shared_ptr<const ByteSource> source);
  /// The graph of a .crest file, which alone may use `firecrest_domain`.
  static OnnxFile within_crest(std::string_view bytes);
  ~OnnxFile();

  /// Each once, as the model spells them. They are untrusted: the caller decides which may be opened.
  std::vector<std::string> external_locations() const;
  /// The nodes in the file.
  size_t operator_count() const;
  /// Takes an opset that is newer than any known to mean what the newest one does.
  void allow_newer_opsets();
  /// Lets nodes be of these operators too, at any opset. They go before the model's own functions. The list
  /// must outlive this, and the definitions the graph.
  void use_custom_operators(std::span<const OpDef* const> operators);
  /// Makes the graph share the strings of one that outlives this, so that operators can be copied between
  /// them.
  void import_as_relative_of(const Graph& graph);
  /// One line for each kind, such as "ImageDecoder (domain ai.onnx, 2 nodes)".
  std::vector<std::string> unsupported_operators() const;
  /// Throws where there are any, listing them all.
  void check_supported() const;

  /// Checks support, and upgrades old opsets. Large tensors become lazy constants that read from the sources.
  Graph import(const ExternalData& external_data = {}) const;

 private:
  struct Contents;
  explicit OnnxFile(std::unique_ptr<Contents> contents);

  std::unique_ptr<Contents> contents_;
};

}  // namespace firecrest
