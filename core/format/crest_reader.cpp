#include "core/format/crest_reader.h"

#include <cstring>

#include "core/base/limits.h"
#include "core/format/checksum.h"
#include "core/kernels/cast.h"

namespace firecrest::crest {
namespace {

constexpr std::string_view get_it_again = " Download or copy it again.";

[[noreturn]] void fail_damaged(std::string_view what) {
  fail(ErrorCode::invalid_model, {"The file is damaged: ", what, ".", get_it_again});
}

[[noreturn]] void fail_truncated(const ByteSource& source, uint64_t expected) {
  fail(ErrorCode::invalid_model,
       {"The file is truncated: it ends after ", source.size(), " of ", expected, " bytes.", get_it_again});
}

template <typename Record>
Record read_record(const ByteSource& source) {
  Record record{};
  source.read(
      0,
      std::as_writable_bytes(std::span(&record, 1)).first(std::min<uint64_t>(source.size(), sizeof record)));
  return record;
}

/// The files of a model, read as one stream.
class Stream {
 public:
  struct File {
    std::shared_ptr<const ByteSource> source;
    /// Empty for the main file.
    std::string name;
    bool has_right_header = false;
  };

  Stream(const Header& header, std::vector<File> files, OnSpent on_spent)
      : header_(header), files_(std::move(files)), on_spent_(std::move(on_spent)) {
    for (uint64_t file = 0; file < files_.size(); ++file) {
      const uint64_t size = header_.size_of(file);
      if (files_[file].source->has_arrived(0, size)) check(file, size);
    }
  }

  bool has_arrived(const TensorRecord& tensor) const {
    bool arrived = true;
    for_each_run(tensor.offset, tensor.size, [&](uint64_t file, uint64_t offset, uint64_t size) {
      arrived = arrived && files_[file].source->has_arrived(offset, size);
    });
    return arrived;
  }

  void read(uint64_t start, std::span<std::byte> into) {
    for_each_run(start, into.size(), [&](uint64_t file, uint64_t offset, uint64_t size) {
      // What has not arrived is for the source to refuse, and no sign of a short file.
      if (files_[file].source->has_arrived(offset, size)) check(file, offset + size);
      files_[file].source->read(offset, into.first(size));
      into = into.subspan(size);
    });
  }

  void spend(const TensorRecord& tensor) const {
    // With the padding after it, so that whole stretches of the file become free.
    const uint64_t end = std::min(aligned(tensor.offset + tensor.size), header_.stream_size);
    if (on_spent_) for_each_run(tensor.offset, end - tensor.offset, on_spent_);
  }

  [[noreturn]] void fail_checksum(const TensorRecord& tensor) const {
    const uint64_t first = header_.file_at(tensor.offset);
    const uint64_t last = header_.file_at(tensor.offset + tensor.size - 1);
    if (last == 0) fail_damaged(concat({"the tensor at byte ", tensor.offset, " fails its checksum"}));
    const std::string files = join(std::span(files_).subspan(first, last - first + 1), " or ", describe);
    fail(ErrorCode::external_data, {"A tensor fails its checksum: ", files, " is damaged.", get_it_again});
  }

 private:
  static std::string describe(const File& file) {
    return file.name.empty() ? "the main file" : concat({"the part \"", file.name, "\""});
  }

  /// Calls `visit(file, offset, size)` for the range's share of each file.
  void for_each_run(uint64_t start, uint64_t size, const OnSpent& visit) const {
    for (const uint64_t end = start + size; start < end;) {
      const uint64_t file = header_.file_at(start);
      const uint64_t offset = start - header_.shift_of(file);
      const uint64_t run = std::min(end - start, header_.file_size - offset);
      visit(file, offset, run);
      start += run;
    }
  }

  /// That it is the right file, and reaches `end`.
  void check(uint64_t index, uint64_t end) {
    File& file = files_[index];
    if (index == 0) {
      if (file.source->size() < end) fail_truncated(*file.source, header_.size_of(0));
      return;
    }
    const auto refuse = [&](std::initializer_list<Text> why) {
      fail(ErrorCode::external_data, {"The part \"", file.name, "\" ", concat(why)});
    };
    if (!file.has_right_header) {
      const auto part = read_record<PartHeader>(*file.source);
      if (part.magic != part_magic)
        refuse({"is no part of a .crest model. It may be a server's error page."});
      if (part.checksum != header_.checksum) refuse({"belongs to another model, or another version of it."});
      if (part.number != index + 1) refuse({"holds part ", part.number, ": the parts have been swapped."});
      file.has_right_header = true;
    }
    if (file.source->size() < end) {
      refuse({"is truncated: it ends after ", file.source->size(), " of ", header_.size_of(index), " bytes.",
              get_it_again});
    }
  }

  Header header_;
  std::vector<File> files_;
  OnSpent on_spent_;
};

/// The bytes of one tensor, as the graph declares it.
class TensorSource final : public ByteSource {
 public:
  TensorSource(std::shared_ptr<Stream> stream, const TensorRecord& record)
      : stream_(std::move(stream)), record_(record) {}
  ~TensorSource() override { stream_->spend(record_); }

  uint64_t size() const override { return is_halved() ? 2 * record_.size : record_.size; }
  bool has_arrived(uint64_t /*offset*/, uint64_t /*size*/) const override {
    return stream_->has_arrived(record_);
  }

  void read(uint64_t offset, std::span<std::byte> into) const override {
    if (into.size() != size()) {
      // Only the whole can be verified.
      const Buffer whole(size());
      read(0, {whole.data(), whole.size()});
      std::memcpy(into.data(), whole.data() + offset, into.size());
    } else if (is_halved()) {
      const Buffer stored(record_.size);
      read_stored({stored.data(), stored.size()});
      cast_elements(DType::float16, stored.data(), stored.size() / 2, DType::float32, into.data());
    } else {
      read_stored(into);
    }
  }

 private:
  bool is_halved() const { return record_.encoding == Encoding::float32_as_float16; }

  void read_stored(std::span<std::byte> into) const {
    stream_->read(record_.offset, into);
    if (format::checksum(into) != record_.checksum) stream_->fail_checksum(record_);
  }

  std::shared_ptr<Stream> stream_;
  TensorRecord record_;
};

bool makes_sense(const Header& header) {
  // With these bounds, none of the header's arithmetic overflows.
  constexpr uint64_t largest_index = max_tensor_bytes;
  if (header.graph_size > largest_index || header.tensor_count > largest_index) return false;
  return header.version != 0 && header.graph_size != 0 && header.index_size() <= largest_index &&
         header.index_size() <= header.file_size && header.file_size <= header.stream_size &&
         header.file_count() <= most_files;
}

}  // namespace

std::optional<Header> read_header(const ByteSource& source) {
  const auto header = read_record<Header>(source);
  if (header.magic == part_magic) {
    fail(ErrorCode::invalid_model, {"The file is a further part of a split .crest model. Load the main file, "
                                    "whose name it starts with."});
  }
  if (header.magic != magic) return std::nullopt;
  if (source.size() < sizeof header) fail_truncated(source, sizeof header);
  if (header.version > format_version) {
    fail(ErrorCode::unsupported_model,
         {"The file is in version ", header.version, " of the .crest format, and this firecrest reads up to ",
          format_version, ". Update firecrest, or convert the model again."});
  }
  if (!makes_sense(header)) fail_damaged("the sizes in its header are impossible");
  return header;
}

Index::Index(const Header& header, std::shared_ptr<const ByteSource> main_file)
    : header_(header), main_file_(std::move(main_file)) {
  if (main_file_->size() < header_.index_size()) fail_truncated(*main_file_, header_.size_of(0));
  bytes_.resize(header_.index_size());
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(bytes_));
  main_file_->read(0, bytes);
  if (format::checksum(bytes.subspan(checksummed_from)) != header_.checksum)
    fail_damaged("its graph fails its checksum");
}

std::vector<std::string> Index::part_names() const {
  const std::string_view stem = std::string_view(bytes_).substr(bytes_.size() - header_.stem_size);
  std::vector<std::string> names;
  for (uint64_t file = 1; file < header_.file_count(); ++file) names.push_back(part_name(stem, file));
  return names;
}

ExternalData Index::tensors(const ExternalData& parts, const OnSpent& on_spent) const {
  std::vector<Stream::File> files = {{main_file_}};
  for (const std::string& name : part_names()) {
    const auto part = parts.find(name);
    if (part == parts.end() || !part->second)
      fail(ErrorCode::external_data, {"The part \"", name, "\" of the model is missing."});
    files.push_back({part->second, name});
  }
  const auto stream = std::make_shared<Stream>(header_, std::move(files), on_spent);

  ExternalData tensors;
  uint64_t free_from = header_.index_size();
  for (uint64_t number = 0; number < header_.tensor_count; ++number) {
    TensorRecord record{};
    std::memcpy(&record, &bytes_[sizeof(Header) + number * sizeof record], sizeof record);
    const bool is_in_place = record.offset >= aligned(free_from) && record.offset < header_.stream_size &&
                             record.size - 1 < header_.stream_size - record.offset;
    if (!is_in_place || record.size > max_tensor_bytes || record.encoding > Encoding::float32_as_float16 ||
        (record.encoding == Encoding::float32_as_float16 && record.size % 2 != 0)) {
      fail_damaged(concat({"the record of tensor ", number, " is impossible"}));
    }
    free_from = record.offset + record.size;
    tensors[concat({number})] = std::make_shared<TensorSource>(stream, record);
  }
  return tensors;
}

}  // namespace firecrest::crest
