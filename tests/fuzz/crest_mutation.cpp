#include <cstring>
#include <optional>

#include "core/format/checksum.h"
#include "core/format/crest_layout.h"
#include "tests/fuzz/mutation.h"

namespace firecrest::fuzz {
namespace {

using crest::Header;
using crest::TensorRecord;

uint64_t checksum_of(std::string_view bytes) { return format::checksum(std::as_bytes(std::span(bytes))); }

/// A model in one file, taken apart.
struct Pieces {
  static std::optional<Pieces> of(std::string_view file) {
    Pieces pieces;
    Header& header = pieces.header;
    if (file.size() < sizeof header) return std::nullopt;
    std::memcpy(&header, file.data(), sizeof header);
    if (header.tensor_count > file.size() || header.graph_size > file.size() ||
        header.index_size() > file.size())
      return std::nullopt;
    pieces.graph = file.substr(header.graph_offset(), header.graph_size);
    pieces.records.resize(header.tensor_count);
    for (size_t index = 0; TensorRecord& record : pieces.records) {
      std::memcpy(&record, &file[sizeof header + index++ * sizeof record], sizeof record);
      pieces.tensors.emplace_back(file.substr(std::min<uint64_t>(record.offset, file.size()), record.size));
    }
    return pieces;
  }

  /// Makes the sizes, offsets and tensors' checksums fit the contents, and returns what follows the index.
  std::string lay_out() {
    header.stem_size = 0;
    header.graph_size = graph.size();
    std::string rest;
    for (size_t index = 0; index < tensors.size(); ++index) {
      const uint64_t offset = crest::aligned(header.index_size() + rest.size());
      rest.resize(offset - header.index_size());
      rest += tensors[index];
      records[index] = {offset, tensors[index].size(), checksum_of(tensors[index]), records[index].encoding};
    }
    header.file_size = header.stream_size = header.index_size() + rest.size();
    return rest;
  }

  std::string index() const {
    std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
    for (const TensorRecord& record : records)
      bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
    return bytes + graph;
  }

  Header header{};
  std::vector<TensorRecord> records;
  std::string graph;
  std::vector<std::string> tensors;
};

/// One of the numbers in the header and the records.
void change_number(std::string& index, size_t records_end, Dice& dice) {
  char* place = &index[sizeof(uint64_t) * dice.below(records_end / sizeof(uint64_t))];
  uint64_t number = 0;
  std::memcpy(&number, place, sizeof number);
  number = (dice.one_in(2) ? number : 0) + dice.telling_integer();
  std::memcpy(place, &number, sizeof number);
}

void sign(std::string& file) {
  Header header{};
  std::memcpy(&header, file.data(), sizeof header);
  header.checksum = checksum_of(
      std::string_view(file).substr(crest::checksummed_from, header.index_size() - crest::checksummed_from));
  std::memcpy(file.data(), &header, sizeof header);
}

}  // namespace

std::string mutate_crest(std::string_view file, std::string_view other, Dice& dice) {
  std::optional<Pieces> pieces = Pieces::of(file);
  if (!pieces || dice.one_in(30)) return mutate_bytes(std::string(file), dice);
  const bool changes_index = dice.one_in(10);
  // A file that claims to be optimised gets past the checks that the passes make.
  if (dice.one_in(8)) pieces->header.flags ^= Header::optimized_flag;
  if (!pieces->tensors.empty() && dice.one_in(10)) {
    std::string& tensor = dice.pick(pieces->tensors);
    tensor = mutate_bytes(tensor, dice);
  } else if (!changes_index) {
    pieces->graph = mutate_onnx(pieces->graph, Pieces::of(other).value_or(Pieces()).graph, dice);
  }
  const std::string rest = pieces->lay_out();
  std::string mutant = pieces->index();
  if (changes_index) change_number(mutant, pieces->header.graph_offset(), dice);
  mutant += rest;
  sign(mutant);
  return mutant;
}

}  // namespace firecrest::fuzz
