#include <algorithm>

#include "core/base/convert.h"
#include "core/format/graph_export.h"
#include "core/format/save.h"
#include "core/format/standard_form.h"

namespace firecrest {
namespace {

using namespace format;
using namespace onnx;

/// Protobuf's parsers refuse more.
constexpr uint64_t largest_message = (uint64_t{1} << 31) - 1;
/// Of external tensors, so that a runtime can use them where it has mapped the file.
constexpr uint64_t alignment = 64;

/// An initializer: a whole weight, or a run of the elements of one that no file could hold.
struct Piece {
  size_t tensor;
  uint64_t start;
  uint64_t size;
  /// Its TensorProto, without the elements.
  Message header;
  /// Where it is external.
  size_t file = 0;
  uint64_t offset = 0;
};

class OnnxWriter {
 public:
  OnnxWriter(const Graph& graph, const SaveOptions& options)
      : graph_(standard_form(graph)),
        options_(options),
        limit_(options.max_file_bytes ? options.max_file_bytes : UINT64_MAX),
        tensors_(graph_, options),
        weight_names_(tensors_.all().size()) {
    // Weights belong to the main graph, where every body can read them.
    const auto declare = [&](size_t index, const std::string& name, Message& /*scope*/) {
      if (weight_names_[index].empty()) add_weight(index, weight_names_[index] = name);
      return weight_names_[index];
    };
    const Message nodes = export_graph(graph_, Dialect::standard, tensors_, declare, names_);
    message_.merge(nodes);
  }

  void write(const OpenSink& open) {
    uint64_t weight_bytes = 0;
    for (const Piece& piece : pieces_) weight_bytes += embedded_start(piece).size() + piece.size;
    const Message start = model_start(weight_bytes);
    if (start.size() + weight_bytes > std::min(limit_, largest_message))
      return write_with_external_data(open);
    const std::unique_ptr<ByteSink> sink = open(options_.file_name);
    sink->write(start.bytes());
    for (const Piece& piece : pieces_) {
      sink->write(embedded_start(piece).bytes());
      write_elements(piece, *sink);
    }
  }

 private:
  void add_weight(size_t index, const std::string& name) {
    const StoredTensor& tensor = tensors_.all()[index];
    const bool is_halved = tensor.storage == Storage::halved;
    const std::string stored = is_halved ? names_.take(name + "_float16", "") : name;
    if (tensor.size() <= limit_) {
      pieces_.push_back(
          {index, 0, tensor.size(), encode_tensor_header(stored, tensor.dtype(), tensor.constant.shape())});
    } else {
      add_in_pieces(index, stored);
    }
    if (is_halved) add_node("Cast", {stored}, name, "to", static_cast<int64_t>(DType::float32));
  }

  /// An external tensor must lie in one file, so the graph joins this one from several.
  void add_in_pieces(size_t index, const std::string& name) {
    const StoredTensor& tensor = tensors_.all()[index];
    const uint64_t piece_size = limit_ / alignment * alignment;
    if (piece_size == 0 || (dtypes::packed | dtypes::float8s).contains(tensor.dtype())) {
      fail(ErrorCode::unsupported_model, {"The ", dtype_name(tensor.dtype()), " weight \"", name, "\" has ",
                                          tensor.size(), " bytes, and ONNX cannot split it over files of ",
                                          limit_, ". Raise the limit, or write .crest."});
    }
    Strings parts;
    for (uint64_t start = 0; start < tensor.size(); start += piece_size) {
      const uint64_t size = std::min(piece_size, tensor.size() - start);
      const Ints shape = {static_cast<int64_t>(size / bytes_of(tensor.dtype()))};
      parts.push_back(names_.take(name + "_piece", ""));
      pieces_.push_back({index, start, size, encode_tensor_header(parts.back(), tensor.dtype(), shape)});
    }
    const std::string flat = names_.take(name + "_flat", "");
    const std::string shape = names_.take(name + "_shape", "");
    const Ints& sizes = tensor.constant.shape();
    message_.nested(
        graph_field::initializer,
        encode_tensor(shape, make_tensor(DType::int64, {std::ssize(sizes)}, sizes), graph_.strings()));
    add_node("Concat", parts, flat, "axis", 0);
    message_.nested(graph_field::node, encode_node("Reshape", {flat, shape}, {name}));
  }

  void add_node(std::string_view op_type, const Strings& inputs, const std::string& output,
                std::string_view attribute, int64_t value) {
    message_.nested(graph_field::node,
                    encode_node(op_type, inputs, {output})
                        .nested(node_field::attribute, encode_attribute(attribute, value, graph_.strings())));
  }

  Message model_start(uint64_t bytes_to_follow) const {
    return export_header(graph_, Dialect::standard).unfinished(model_field::graph, message_, bytes_to_follow);
  }

  static Message embedded_start(const Piece& piece) {
    const Message tensor = Message(piece.header).unfinished(tensor_field::raw_data, {}, piece.size);
    return Message().unfinished(graph_field::initializer, tensor, piece.size);
  }

  void write_with_external_data(const OpenSink& open) {
    place_in_files();
    const Message model = model_start(0);
    if (const uint64_t most = std::min(limit_, largest_message); model.size() > most) {
      fail(ErrorCode::unsupported_model,
           {"The graph takes ", model.size(), " bytes without its weights, and must fit in one file of ",
            most, "."});
    }
    open(options_.file_name)->write(model.bytes());

    constexpr std::byte padding[alignment] = {};
    for (auto piece = pieces_.begin(); piece != pieces_.end();) {
      const size_t file = piece->file;
      const std::unique_ptr<ByteSink> sink = open(data_file_name(file));
      for (uint64_t written = 0; piece != pieces_.end() && piece->file == file; ++piece) {
        sink->write(std::span(padding).first(piece->offset - written));
        write_elements(*piece, *sink);
        written = piece->offset + piece->size;
      }
    }
  }

  void place_in_files() {
    size_t file = 0;
    uint64_t offset = 0;
    for (Piece& piece : pieces_) {
      if (offset + piece.size > limit_) {
        ++file;
        offset = 0;
      }
      piece.file = file;
      piece.offset = offset;
      offset += (piece.size + alignment - 1) / alignment * alignment;
      add_external_entry(piece.header, "location", data_file_name(file));
      add_external_entry(piece.header, "offset", concat({piece.offset}));
      add_external_entry(piece.header, "length", concat({piece.size}));
      message_.nested(graph_field::initializer, piece.header);
    }
  }

  std::string data_file_name(size_t file) const {
    return concat({options_.file_name, ".data", file == 0 ? "" : concat({file + 1})});
  }

  void write_elements(const Piece& piece, ByteSink& sink) {
    if (piece.start == 0) loaded_ = tensors_.load_to_write(piece.tensor);
    const std::span<const std::byte> bytes = loaded_.view().bytes();
    sink.write(bytes.subspan(piece.start, piece.size));
    if (piece.start + piece.size == bytes.size()) loaded_ = {};
  }

  Graph graph_;
  const SaveOptions& options_;
  uint64_t limit_;
  StoredTensors tensors_;
  UniqueNames names_;
  /// By index in `tensors_`.
  Strings weight_names_;
  /// The GraphProto, less the pieces. It starts with the nodes that restore weights.
  Message message_;
  std::vector<Piece> pieces_;
  /// The weight whose pieces are being written.
  Tensor loaded_;
};

}  // namespace

void save_onnx(const Graph& graph, const SaveOptions& options, const OpenSink& open) {
  OnnxWriter(graph, options).write(open);
}

}  // namespace firecrest
