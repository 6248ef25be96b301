#include "core/format/model_file.h"

#include "core/base/buffer.h"

namespace firecrest {
namespace {

std::optional<crest::Index> index_of(const std::shared_ptr<const ByteSource>& source) {
  const std::optional<crest::Header> header = crest::read_header(*source);
  if (!header) return std::nullopt;
  return crest::Index(*header, source);
}

}  // namespace

ModelFile::ModelFile(const std::shared_ptr<const ByteSource>& source)
    : index_(index_of(source)), graph_(index_ ? OnnxFile::within_crest(index_->graph()) : OnnxFile(source)) {}

bool ModelFile::is_optimized() const {
  return index_ && (index_->header().flags & crest::Header::optimized_flag) != 0;
}

std::vector<std::string> ModelFile::external_locations() const {
  return index_ ? index_->part_names() : graph_.external_locations();
}

Graph ModelFile::import(const ExternalData& external_data, const crest::OnSpent& on_spent) const {
  return graph_.import(index_ ? index_->tensors(external_data, on_spent) : external_data);
}

void ModelFile::verify_tensors(const ExternalData& parts) const {
  if (!index_) return;
  for (const auto& [number, tensor] : index_->tensors(parts, {})) {
    const Buffer bytes(tensor->size());
    tensor->read(0, {bytes.data(), bytes.size()});
  }
}

}  // namespace firecrest
