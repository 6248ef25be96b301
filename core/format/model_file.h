#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/format/crest_reader.h"
#include "core/onnx/import.h"

namespace firecrest {

/// A .crest or ONNX file, told apart by content. It is read in two stages so that the caller can fetch
/// further files between them.
class ModelFile {
 public:
  /// Reads all but the large tensors. Throws where the bytes are no model, saying what they are.
  explicit ModelFile(const std::shared_ptr<const ByteSource>& source);

  bool is_crest() const { return index_.has_value(); }
  /// Whether the graph has been through the passes already.
  bool is_optimized() const;
  /// ONNX's external data, or the further parts of a .crest: each once, relative to this file. They are
  /// untrusted: the caller decides which may be opened.
  std::vector<std::string> external_locations() const;
  /// The nodes in the file.
  size_t operator_count() const { return graph_.operator_count(); }
  void allow_newer_opsets() { graph_.allow_newer_opsets(); }
  void use_custom_operators(std::span<const OpDef* const> operators) {
    graph_.use_custom_operators(operators);
  }
  void import_as_relative_of(const Graph& graph) { graph_.import_as_relative_of(graph); }
  /// One line for each kind, such as "ImageDecoder (domain ai.onnx, 2 nodes)".
  std::vector<std::string> unsupported_operators() const { return graph_.unsupported_operators(); }
  /// Throws where there are any, listing them all.
  void check_supported() const { graph_.check_supported(); }

  /// Checks support first. Large tensors become lazy constants that read from the sources. Those of a .crest
  /// may still be arriving, and `on_spent` hears of its tensors as the last constant of each goes.
  Graph import(const ExternalData& external_data = {}, const crest::OnSpent& on_spent = {}) const;
  /// Checks each tensor of a .crest now, which `import` leaves until the tensor is read.
  void verify_tensors(const ExternalData& parts) const;

 private:
  std::optional<crest::Index> index_;
  OnnxFile graph_;
};

}  // namespace firecrest
