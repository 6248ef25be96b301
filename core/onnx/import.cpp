#include "core/onnx/import.h"

#include "core/base/error.h"
#include "core/onnx/foreign_files.h"
#include "core/onnx/graph_import.h"
#include "core/onnx/messages.h"
#include "core/onnx/native_nodes.h"
#include "core/onnx/outline.h"
#include "core/onnx/support.h"

namespace firecrest {

struct OnnxFile::Contents {
  onnx::Outline outline;
  onnx::ModelProto model;
};

OnnxFile::OnnxFile(std::shared_ptr<const ByteSource> source) : contents_(std::make_unique<Contents>()) {
  onnx::Outline& outline = contents_->outline;
  outline.source = std::move(source);
  try {
    outline.read();
    contents_->model = onnx::parse_model(outline.bytes);
  } catch (const Error&) {
    onnx::refuse_if_foreign(*outline.source);
    throw;
  }
}

OnnxFile::OnnxFile(std::unique_ptr<Contents> contents) : contents_(std::move(contents)) {}

OnnxFile OnnxFile::within_crest(std::string_view bytes) {
  auto contents = std::make_unique<Contents>();
  contents->outline.bytes = bytes;
  contents->model = onnx::parse_model(contents->outline.bytes);
  contents->model.is_within_crest = true;
  onnx::check_domain_version(bytes);
  return OnnxFile(std::move(contents));
}

OnnxFile::~OnnxFile() = default;

std::vector<std::string> OnnxFile::external_locations() const {
  const onnx::Names& locations = contents_->model.external_locations;
  return {locations.begin(), locations.end()};
}

size_t OnnxFile::operator_count() const { return contents_->model.node_count; }

void OnnxFile::allow_newer_opsets() { contents_->model.allows_newer_opsets = true; }

void OnnxFile::use_custom_operators(std::span<const OpDef* const> operators) {
  contents_->model.custom_operators = operators;
}

void OnnxFile::import_as_relative_of(const Graph& graph) { contents_->model.relative = &graph; }

std::vector<std::string> OnnxFile::unsupported_operators() const {
  return onnx::unsupported_operators(contents_->model);
}

void OnnxFile::check_supported() const { onnx::check_supported(contents_->model); }

Graph OnnxFile::import(const ExternalData& external_data) const {
  check_supported();
  for (const auto& [location, source] : external_data) {
    if (source && !contents_->model.is_within_crest) onnx::refuse_if_not_weights(location, *source);
  }
  return onnx::import_graph(contents_->model, contents_->outline, external_data);
}

}  // namespace firecrest
