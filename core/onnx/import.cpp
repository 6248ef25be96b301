#include "core/onnx/import.h"

#include "core/base/error.h"
#include "core/onnx/foreign_files.h"
#include "core/onnx/graph_import.h"
#include "core/onnx/messages.h"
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
  onnx::check_supported(contents_->model);
}

OnnxFile::~OnnxFile() = default;

std::vector<std::string> OnnxFile::external_locations() const {
  const onnx::Names& locations = contents_->model.external_locations;
  return {locations.begin(), locations.end()};
}

size_t OnnxFile::operator_count() const { return contents_->model.node_count; }

Graph OnnxFile::import(const ExternalData& external_data) const {
  return onnx::import_graph(contents_->model, contents_->outline, external_data);
}

}  // namespace firecrest
