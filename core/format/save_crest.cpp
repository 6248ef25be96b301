#include <cstring>

#include "core/format/checksum.h"
#include "core/format/crest_layout.h"
#include "core/format/graph_export.h"
#include "core/format/save.h"
#include "core/graph/copy.h"
#include "core/onnx/native_nodes.h"

namespace firecrest {
namespace {

using namespace crest;
using namespace format;
using namespace onnx;

/// Cuts the stream into files.
class StreamWriter {
 public:
  StreamWriter(const Header& header, const std::string& file_name, const OpenSink& open)
      : header_(header), file_name_(file_name), open_(open), sink_(open(file_name)) {}

  void write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      if (header_.file_at(position_) != file_) start_next_part();
      const uint64_t room = header_.shift_of(file_) + header_.size_of(file_) - position_;
      const size_t count = std::min<uint64_t>(room, bytes.size());
      sink_->write(bytes.first(count));
      position_ += count;
      bytes = bytes.subspan(count);
    }
  }

  void align() {
    constexpr std::byte padding[alignment] = {};
    write(std::span(padding).first(aligned(position_) - position_));
  }

 private:
  void start_next_part() {
    sink_.reset();
    sink_ = open_(part_name(file_name_, ++file_));
    const PartHeader part{.magic = part_magic, .checksum = header_.checksum, .number = file_ + 1};
    sink_->write(std::as_bytes(std::span(&part, 1)));
  }

  const Header& header_;
  const std::string& file_name_;
  const OpenSink& open_;
  std::unique_ptr<ByteSink> sink_;
  uint64_t file_ = 0;
  uint64_t position_ = 0;
};

class CrestWriter {
 public:
  CrestWriter(const Graph& graph, const SaveOptions& options)
      : graph_(copy_graph(graph)), options_(options), tensors_(graph_, options) {
    encode_model();
    lay_out();
  }

  void write(const OpenSink& open) {
    const std::vector<std::byte> index = sealed_index();
    StreamWriter stream(header_, options_.file_name, open);
    stream.write(index);
    for (const size_t weight : weights_) {
      stream.align();
      stream.write(tensors_.load_to_write(weight).view().bytes());
    }
  }

 private:
  void encode_model() {
    std::unordered_map<size_t, size_t> record_numbers;
    const auto declare = [&](size_t index, const std::string& name, Message& scope) {
      const auto [entry, is_new] = record_numbers.emplace(index, weights_.size());
      if (is_new) weights_.push_back(index);
      const Constant& constant = tensors_.all()[index].constant;
      Message tensor = encode_tensor_header(name, constant.dtype(), constant.shape());
      add_external_entry(tensor, "location", concat({entry->second}));
      scope.nested(graph_field::initializer, tensor);
      return name;
    };
    UniqueNames names;
    model_ = export_header(graph_, Dialect::native);
    model_.nested(model_field::graph, export_graph(graph_, Dialect::native, tensors_, declare, names));
  }

  void lay_out() {
    header_ = {.magic = magic,
               .version = format_version,
               .flags = options_.is_optimized ? Header::optimized_flag : 0,
               .graph_size = model_.size(),
               .tensor_count = weights_.size()};
    place_tensors();
    header_.file_size = header_.stream_size;
    if (options_.max_file_bytes == 0 || header_.stream_size <= options_.max_file_bytes) return;

    header_.stem_size = options_.file_name.size();
    place_tensors();
    header_.file_size = options_.max_file_bytes / alignment * alignment;
    if (header_.file_size < header_.index_size()) {
      fail(ErrorCode::unsupported_model,
           {"The graph takes ", aligned(header_.index_size()),
            " bytes without its weights, and must fit in one file of ", options_.max_file_bytes, "."});
    }
    if (header_.file_count() > most_files) {
      fail(ErrorCode::unsupported_model,
           {"The model would take ", header_.file_count(), " files; the limit is ", most_files, "."});
    }
  }

  void place_tensors() {
    records_.clear();
    header_.stream_size = header_.index_size();
    for (const size_t weight : weights_) {
      const StoredTensor& tensor = tensors_.all()[weight];
      records_.push_back(
          {aligned(header_.stream_size), tensor.size(), tensor.checksum,
           tensor.storage == Storage::halved ? Encoding::float32_as_float16 : Encoding::exact});
      header_.stream_size = records_.back().offset + tensor.size();
    }
  }

  /// Also sets the header's checksum.
  std::vector<std::byte> sealed_index() {
    std::vector<std::byte> index;
    for (const std::span<const std::byte> section :
         {std::span<const std::byte>(std::as_bytes(std::span(&header_, 1))),
          std::as_bytes(std::span(records_)), model_.bytes(),
          std::as_bytes(std::span(options_.file_name).first(header_.stem_size))}) {
      index.insert(index.end(), section.begin(), section.end());
    }
    header_.checksum = checksum(std::span(index).subspan(checksummed_from));
    std::memcpy(index.data(), &header_, sizeof header_);
    return index;
  }

  Graph graph_;
  const SaveOptions& options_;
  StoredTensors tensors_;
  Message model_;
  /// For each record, the index in `tensors_`.
  std::vector<size_t> weights_;
  std::vector<TensorRecord> records_;
  Header header_{};
};

}  // namespace

void save_crest(const Graph& graph, const SaveOptions& options, const OpenSink& open) {
  CrestWriter(graph, options).write(open);
}

}  // namespace firecrest
